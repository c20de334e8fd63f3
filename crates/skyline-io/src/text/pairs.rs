//! Files of preferences.

use std::path::Path;

use super::buffer::Buffer;
use super::charset::Charset;
use super::csv::Fields;
use super::heading::DELIMITERS;
use super::opening;
use crate::error::{Error, Malformed};
use crate::notice::Notice;
use crate::reading::Reading;
use crate::source::Source;

/// Reads a file of `better,worse` pairs, each as a chain of values, best first. A line with one
/// value declares that value, with no preference. A first line that reads `better,worse` is a
/// header.
///
/// # Errors
/// The file cannot be read, or a line is neither a pair nor a single value.
pub fn read_pairs(path: &Path, notices: &mut Vec<Notice>) -> Result<Vec<Vec<String>>, Error> {
    let reading = Reading::default();
    let (mut buffer, _) = opening::open(Source::open(path, &reading)?, &reading);
    read(&mut buffer, notices).map_err(|error| error.in_file(path))
}

fn read(buffer: &mut Buffer, notices: &mut Vec<Notice>) -> Result<Vec<Vec<String>>, Error> {
    opening::starts_with_json(buffer)?;
    let delimiter = *buffer.ahead().iter().find(|byte| DELIMITERS.contains(byte)).unwrap_or(&b',');
    let (mut chains, mut fields, mut charset) =
        (Vec::new(), Fields::default(), buffer.point.charset);
    while let Some((line, text)) = buffer.next_record(delimiter)? {
        if std::mem::replace(&mut charset, buffer.point.charset) != charset
            && charset == Charset::Windows1252
        {
            notices.push(Notice::Windows1252(line));
        }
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
