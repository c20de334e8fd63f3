//! Suggests the name that was meant, for errors.

/// Only this many bytes of a name are compared, which bounds the cost of a very long name.
const COMPARED: usize = 64;

/// The name most like `wanted`, ignoring case, and how alike the two are, from 0 to 1. The first
/// name wins a tie. With no names, the result is the empty string.
pub fn nearest_name<'a>(
    wanted: &str,
    names: impl IntoIterator<Item = &'a String>,
) -> (&'a str, f64) {
    let start = |name: &str| fold_name(&name[..name.floor_char_boundary(COMPARED)]);
    let wanted = start(wanted);
    names
        .into_iter()
        .map(|name| (name.as_str(), strsim::normalized_damerau_levenshtein(&start(name), &wanted)))
        .reduce(|best, next| if next.1 > best.1 { next } else { best })
        .unwrap_or_default()
}

/// A name in lower case, with one space between its words.
pub fn fold_name(name: &str) -> String {
    name.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}
