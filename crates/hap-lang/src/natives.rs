//! The built-in libraries that have natives behind their source.

use hap_runtime::Library;

/// All but `reflect`, which the runtime always has.
pub(crate) static LIBRARIES: &[&Library] = &[hap_em::LIBRARY, hap_text::LIBRARY];
