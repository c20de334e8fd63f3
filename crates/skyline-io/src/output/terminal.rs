//! Keeps a table's text from acting on the terminal that shows it.

use std::io::Write;

/// Escapes the control characters of the line from `start` on, as JSON would. Only tabs and the
/// line's own end stay.
pub(super) fn escape_controls(buffer: &mut Vec<u8>, start: usize) {
    let line = buffer.split_off(start);
    let Some(text) = line.strip_suffix(b"\n") else { return };
    for character in String::from_utf8_lossy(text).chars() {
        match character.is_control() && character != '\t' {
            true => write!(buffer, "\\u{:04x}", u32::from(character)),
            false => write!(buffer, "{character}"),
        }
        .expect("a vector has room");
    }
    buffer.push(b'\n');
}
