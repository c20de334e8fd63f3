//! Files of preferences.

use std::path::Path;

use super::buffer::Buffer;

use super::csv::Fields;
use super::heading::DELIMITERS;
use super::opening;
use crate::error::{Error, Malformed};

use crate::reading::Reading;
use crate::source::Source;

/// Reads a file of `better,worse` pairs, each as a chain of values, best first. A line with one
/// value declares that value, with no preference. A first line that reads `better,worse` is a
/// header.
///
/// # Errors
/// The file cannot be read, or a line is neither a pair nor a single value.
pub fn read_pairs(path: &Path) -> Result<Vec<Vec<String>>, Error> {
    let reading = Reading::default();
    let (mut buffer, _) = opening::open(Source::open(path, &reading)?, &reading);
    read(&mut buffer).map_err(|error| match error {
        Error::Syntax { fault: Malformed::NotUtf8 { .. } | Malformed::Zeros, .. } => {
            let name = path.display().to_string();
            Error::Unsupported { name, kind: "not UTF-8", way_out: "save it as UTF-8" }
        }
        other => other.in_file(path),
    })
}

fn read(buffer: &mut Buffer) -> Result<Vec<Vec<String>>, Error> {
    opening::starts_with_json(buffer)?;
    let delimiter = *buffer.ahead().iter().find(|byte| DELIMITERS.contains(byte)).unwrap_or(&b',');
    let (mut chains, mut fields) = (Vec::new(), Fields::default());
    while let Some((line, text)) = buffer.next_record(delimiter)? {
        fields.split(&text, delimiter).map_err(|fault| fault.at(line))?;
        let mut chain = fields.names();
        while chain.pop_if(|name| name.is_empty()).is_some() {}
        let reads =
            |header: &str| chains.is_empty() && chain.join(",").eq_ignore_ascii_case(header);
        if chain.len() > 2 || chain.iter().any(String::is_empty) || reads("worse,better") {
            return Err(Malformed::NotAPair.at(line));
        }
        if !chain.is_empty() && !reads("better,worse") {
            chains.push(chain);
        }
    }
    Ok(chains)
}
