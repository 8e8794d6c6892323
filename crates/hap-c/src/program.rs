//! Compiled stories.

use crate::boundary::{borrow, free, guard};
use crate::value::{HapValue, give_data};
use hap_lang::Program;
use std::ptr::null_mut;

/// A compiled story, from which any number can be played. It may be freed before they are.
pub struct HapProgram {
    pub(crate) program: Program,
    pub(crate) warnings: serde_json::Value,
}

/// The compiler's warnings, as a list of maps like those of `hap_last_error_details`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hap_program_warnings(program: *const HapProgram) -> *mut HapValue {
    guard(null_mut(), || give_data(&borrow(program, "program")?.warnings))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hap_program_free(program: *mut HapProgram) {
    free(program);
}
