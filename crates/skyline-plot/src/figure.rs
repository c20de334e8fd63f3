//! A scene with its texts.

use skyline_core::Column;
use skyline_table::Header;

use crate::scene::Scene;

/// A column's name, and its text in each row.
#[derive(Debug)]
pub(crate) struct Texts {
    pub(crate) name: String,
    pub(crate) rows: Vec<String>,
}

/// All that a picture holds. It can be drawn as [SVG](Self::svg) or as a [page](Self::page).
#[derive(Debug)]
pub struct Figure<'a> {
    pub(crate) scene: Scene<'a>,
    pub(crate) texts: Vec<Texts>,
    /// For each column of the relation, its position among the `texts`.
    pub(crate) compared: Vec<usize>,
}

impl<'a> Figure<'a> {
    /// Takes, for each of the scene's [columns](Scene::columns), the text of each of its [members](Scene::members).
    ///
    /// # Panics
    /// A text is lacking.
    pub fn new(scene: Scene<'a>, texts: Vec<Vec<String>>) -> Self {
        let (names, intake) = (&scene.columns.names, scene.intake);
        assert!(
            texts.len() == names.len() && texts.iter().all(|it| it.len() == scene.members.len())
        );
        let mut texts = Vec::from_iter(
            names.iter().cloned().zip(texts).map(|(name, rows)| Texts { name, rows }),
        );
        let (header, mut compared) = (Header::new(names.clone()), Vec::new());
        for (column, ((name, _), kind)) in
            intake.query().names().zip(intake.query().relation().columns()).enumerate()
        {
            // A field of a struct is no column of its own, and its siblings must not be shown with it.
            compared.push(header.matches(name).first().copied().unwrap_or_else(|| {
                let label = |value: f64| match kind {
                    Column::Order(order) => {
                        order.values().get(value as usize).cloned().unwrap_or_default()
                    }
                    _ => intake.label(column, value),
                };
                let rows = scene.members.iter().map(|it| label(it.values[column])).collect();
                texts.push(Texts { name: name.into(), rows });
                texts.len() - 1
            }));
        }
        Self { scene, texts, compared }
    }
}
