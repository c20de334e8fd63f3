//! The columns of a typed table and the fields of its structs, under names such as `metrics.loss`.

use arrow_schema::{DataType, FieldRef, Fields};
use skyline_table::Header;

/// A column's position, and then a position in each struct on the way down.
pub(crate) type Path = Vec<usize>;

#[derive(Debug)]
pub(crate) struct Paths {
    /// The names of the top-level columns, and then of the nested fields.
    pub(crate) header: Header,
    /// The path and Arrow field for each name in `header`.
    pub(crate) fields: Vec<(Path, FieldRef)>,
}

impl Paths {
    /// Lists the columns and their nested fields. If several have the same dotted name, the least
    /// nested gets it.
    pub(super) fn of(columns: &Fields) -> Self {
        let mut names: Vec<String> = columns.iter().map(|column| column.name().clone()).collect();
        let mut fields: Vec<_> =
            (0..).zip(columns).map(|(at, it)| (vec![at], it.clone())).collect();
        let mut level = 0..names.len();
        loop {
            let header = Header::new(names.clone());
            for parent in level.clone() {
                let (path, field) = fields[parent].clone();
                let DataType::Struct(children) = field.data_type() else { continue };
                for (position, child) in children.iter().enumerate() {
                    let name = format!("{}.{}", names[parent], child.name());
                    if header.matches(&name).iter().all(|&taken| names[taken] != name) {
                        names.push(name);
                        fields.push(([&path[..], &[position]].concat(), child.clone()));
                    }
                }
            }
            level = level.end..names.len();
            if level.is_empty() {
                return Self { header, fields };
            }
        }
    }
}
