//! A data-driven render pipeline for XR and flat views.
