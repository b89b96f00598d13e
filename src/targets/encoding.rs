//! Instruction files that an agent reads as UTF-8 whatever they are.

use std::sync::Arc;

use crate::cascade::Loader;
use crate::model::{Code, Diagnostic, Place, Source};

/// Warns if the model gets some of the file's text garbled.
pub fn warn_unless_utf8(loader: &mut Loader, source: &Arc<Source>) {
    let Some(offset) = source.invalid_utf8_at else {
        return;
    };
    let mut place = Place::on_line(source, source.line_of(offset));
    // No secret can be recognised in garbled text, so none of it is shown.
    place.quotable = false;
    let message = "this file is not UTF-8, so the model gets some of its text garbled";
    let warning = Diagnostic::warning(Code::Encoding, message)
        .at(place)
        .help("Save it as UTF-8, not as UTF-16 or a local code page.");
    loader.emit(warning);
}
