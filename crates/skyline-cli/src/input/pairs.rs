//! Files of preferences.

use std::path::Path;

use super::csv::Reader;
use crate::failure::Failure;
use crate::flags::List;

/// Reads `better,worse` pairs as chains. A line with one value declares it, with no preference.
/// A first line that reads `better,worse` is a header.
pub(crate) fn read_pairs(path: &Path) -> Result<Vec<List>, Failure> {
    let mut reader = Reader::open(path)?;
    let in_file = |problem: String| Failure::Data(format!("{}, {problem}", path.display()));
    let mut chains = Vec::new();
    while reader.advance(&mut || Ok(())).map_err(|failure| in_file(failure.to_string()))? {
        let record = reader.record();
        let mut chain: List =
            record.fields().map(|name| String::from_utf8_lossy(name).trim().to_owned()).collect();
        while chain.pop_if(|name| name.is_empty()).is_some() {}
        let reads =
            |header: &str| chains.is_empty() && chain.join(",").eq_ignore_ascii_case(header);
        if chain.len() > 2 || chain.iter().any(String::is_empty) || reads("worse,better") {
            return Err(in_file(format!(
                "line {}: give the better value, a comma and the worse one",
                record.line
            )));
        }
        if !reads("better,worse") {
            chains.push(chain);
        }
    }
    Ok(chains)
}
