//! The bytes of a record that came from Parquet, Arrow or `.npy`.
//!
//! A record is one *item* for each column. An item starts with a LEB128 number, which is 0 for a
//! null and otherwise one more than the length of the bytes that follow it. Those bytes are a value
//! as Arrow lays it out in little-endian memory (a boolean is one byte, and a dictionary's value is
//! written in full), or the items of a list's elements or a struct's fields.
//!
//! Checkpoints with a note of version 2 or later store such records, so this encoding must never
//! change.

/// `None` is a null.
pub(crate) type Item<'a> = Option<&'a [u8]>;

#[inline]
pub(crate) fn push(out: &mut Vec<u8>, item: Item<'_>) {
    let mut number = item.map_or(0, |bytes| bytes.len() + 1);
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
    out.extend_from_slice(item.unwrap_or_default());
}

/// The items that lie end to end in some bytes.
pub(crate) fn split(mut bytes: &[u8]) -> impl Iterator<Item = Item<'_>> {
    std::iter::from_fn(move || {
        let (number, rest) = postcard::take_from_bytes::<usize>(bytes).ok()?;
        let item;
        (item, bytes) = rest.split_at_checked(number.saturating_sub(1))?;
        Some((number > 0).then_some(item))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_encoding_is_fixed() {
        let items = [None, Some(&b""[..]), Some(b"ab"), Some(&[7; 127])];
        let mut bytes = Vec::new();
        items.iter().for_each(|&item| push(&mut bytes, item));
        assert_eq!(bytes[..8], [0, 1, 3, b'a', b'b', 0x80, 1, 7]);
        assert!(split(&bytes).eq(items));
    }
}
