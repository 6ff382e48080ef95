any_program_the_openxr_crate!();
