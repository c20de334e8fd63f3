//! The colours and shapes of groups and ranks, and the legend that explains them.

use std::collections::BTreeMap;
use std::fmt::{self, Write};

use skyline_table::{Member, Side, Status};

use super::dot::Dot;
use super::shapes::{self, Colour, Point, Style};

/// Groups take these colours in turn, and then again with another shape. The first six are from
/// Okabe and Ito's palette, which colour-blind readers can tell apart.
pub(super) const COLOURS: [u32; 8] =
    [0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9, 0x000000, 0x8c510a];

/// How many groups get a style of their own. The remaining groups share one style.
const NAMED_GROUPS: usize = COLOURS.len() * Style::SHAPES;
const OTHER_GROUPS: u32 = 0x555577;

const SOUGHT: Style = Style { shape: 2, ..Style::plain(COLOURS[1], (1.6, 1.0)) };

/// The rows of a comparison's old and new side, and those that are lost.
pub(super) const SIDES: [Style; 2] = [
    Style::plain(COLOURS[5], (1.6, 1.0)),
    Style { shape: 1, ..Style::plain(COLOURS[6], (1.6, 1.0)) },
];
const LOST: Style = SOUGHT;

const LISTED_RANKS: u32 = 5;
const WIDEST_NAME: f64 = 220.0;
const ENTRY_HEIGHT: f64 = 19.0;

/// The width of the sample dot and line in front of an entry's name.
const KEY: f64 = 30.0;

pub(super) struct Legend<'a> {
    /// Each group's number, in order of name.
    groups: BTreeMap<&'a [u8], usize>,
    deepest_rank: u32,
    /// The legend's lines, each a style and a name. A heading has no style.
    entries: Vec<(Option<Style>, String)>,
}

impl<'a> Legend<'a> {
    pub(super) fn new(group_columns: &[String], dots: &[Dot<'a>]) -> Self {
        let rows = dots.iter().map(|dot| dot.row);
        let members: BTreeMap<&[u8], &Member> =
            rows.clone().map(|row| (&*row.group, row)).collect();
        let deepest_rank = rows.filter_map(|row| row.rank).max().unwrap_or(1);
        let mut legend = Self {
            groups: members.keys().copied().zip(0..).collect(),
            deepest_rank,
            entries: Vec::new(),
        };
        if dots.iter().any(|dot| dot.role.status.is_some()) {
            SIDES
                .into_iter()
                .zip(Side::NAMES)
                .for_each(|(style, name)| legend.add(Some(style), name));
            legend.add(Some(LOST), "old, and lost");
        } else if !group_columns.is_empty() {
            legend.add(None, &group_columns.join(", "));
            for (number, member) in members.values().enumerate().take(NAMED_GROUPS + 1) {
                let fields = member.group_fields();
                let fields: Vec<&str> =
                    fields.iter().map(|it| if it.is_empty() { "(blank)" } else { it }).collect();
                let name = match members.len() - number {
                    others @ 2.. if number == NAMED_GROUPS => format!("{others} other groups"),
                    _ => fields.join(", "),
                };
                legend.add(Some(legend.shaded(number, 1)), &name);
            }
        }
        if deepest_rank > 1 {
            legend.add(None, "rank");
            let steps = deepest_rank.min(LISTED_RANKS) - 1;
            for step in 0..=steps {
                let by_shade = f64::from(deepest_rank).powf(f64::from(step) / f64::from(steps));
                let rank = (by_shade.round() as u32).max(step + 1);
                legend.add(Some(legend.shaded(0, rank)), &rank.to_string());
            }
        }
        if dots.iter().any(|dot| dot.role.is_sought) {
            legend.add(Some(SOUGHT), "the row in question");
        }
        legend
    }

    fn add(&mut self, style: Option<Style>, name: &str) {
        self.entries.push((style, shapes::shortened(name, WIDEST_NAME)));
    }

    pub(super) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub(super) fn style(&self, dot: &Dot<'_>) -> Style {
        match dot.role.status {
            Some((_, Status::Lost)) => LOST,
            Some((side, _)) => SIDES[side],
            None if dot.role.is_sought => SOUGHT,
            None => self.shaded(self.groups[&*dot.row.group], dot.rank),
        }
    }

    fn shaded(&self, group: usize, rank: u32) -> Style {
        let (colour, shape) = match group {
            ..NAMED_GROUPS => (COLOURS[group % COLOURS.len()], group / COLOURS.len()),
            _ => (OTHER_GROUPS, 0),
        };
        // Shades change fastest among the first ranks, which matter most.
        let depth = f64::from(rank).ln() / f64::from(self.deepest_rank.max(3)).ln();
        Style {
            colour: Colour(colour).towards(Colour(0xffffff), 0.78 * depth),
            shape,
            stroke: (1.6, 1.0),
        }
    }

    pub(super) fn size(&self) -> Point {
        let widths = self.entries.iter().map(|(_, name)| KEY + shapes::width_of(name) + 12.0);
        (widths.fold(0.0, f64::max), self.entries.len() as f64 * ENTRY_HEIGHT)
    }

    pub(super) fn draw(&self, f: &mut impl Write, (left, top): Point) -> fmt::Result {
        for (number, (style, name)) in self.entries.iter().enumerate() {
            let y = top + (number as f64 + 0.5) * ENTRY_HEIGHT;
            if let &Some(style) = style {
                shapes::line(f, [(left, y), (left + KEY - 6.0, y)], style, &[])?;
                shapes::dot(f, (left + KEY / 2.0 - 3.0, y), 4.0, style, &[])?;
            }
            shapes::text(f, (left + if style.is_some() { KEY } else { 0.0 }, y), "start", name)?;
        }
        Ok(())
    }
}
