//! What the samples share: command line, frame loop, window and reports.
