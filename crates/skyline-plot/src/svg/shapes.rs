//! Shapes and text as SVG. Whatever a table holds is written as text, never as markup.

use std::fmt::{self, Write};

pub(super) type Point = (f64, f64);

/// The height of a line of text.
pub(super) const LINE: f64 = 15.0;

/// For each style, the SVG path of its dot (empty for a circle) and the dash pattern of its line.
const SHAPES: [(&str, &str); 3] =
    [("", "none"), ("m-3.3-3.3h6.6v6.6h-6.6z", "7 4"), ("m0-4.8l4.6 8h-9.2z", "1 4")];

/// How a row is drawn.
#[derive(Clone, Copy, Debug)]
pub(super) struct Style {
    pub(super) colour: Colour,
    /// An index into [`SHAPES`].
    pub(super) shape: usize,
    /// The line's width and opacity.
    pub(super) stroke: (f64, f64),
}

impl Style {
    pub(super) const SHAPES: usize = SHAPES.len();

    pub(super) const fn plain(colour: u32, stroke: (f64, f64)) -> Self {
        Self { colour: Colour(colour), shape: 0, stroke }
    }
}

/// Red, green and blue, a byte each.
#[derive(Clone, Copy, Debug)]
pub(super) struct Colour(pub(super) u32);

impl Colour {
    pub(super) fn towards(self, other: Self, share: f64) -> Self {
        let (from, to) =
            (self.0.to_be_bytes().map(f64::from), other.0.to_be_bytes().map(f64::from));
        Self(u32::from_be_bytes(std::array::from_fn(|byte| {
            (from[byte] + share * (to[byte] - from[byte])) as u8
        })))
    }
}

impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{:06x}", self.0)
    }
}

/// Estimates the width of text. The viewer chooses the font, so this errs on the wide side.
pub(super) fn width_of(words: &str) -> f64 {
    words.chars().map(letter_width).sum()
}

fn letter_width(letter: char) -> f64 {
    match letter {
        'i' | 'j' | 'l' | 'f' | 't' | 'r' | 'I' | ' ' | '.' | ',' | ':' | '-' => 5.0,
        'm' | 'w' | 'M' | 'W' | '%' | '@' | '\u{1100}'.. => 13.0,
        _ if letter.is_uppercase() => 10.0,
        _ => 8.3,
    }
}

/// The text unchanged if it fits in `width`, or else its start and an ellipsis.
pub(super) fn shortened(words: &str, width: f64) -> String {
    if width_of(words) <= width {
        return words.into();
    }
    // Names such as `validation_loss_p50` differ at their ends, so the middle goes.
    let half = || {
        let mut left = (width - letter_width('…')) / 2.0;
        move |letter: &char| {
            left -= letter_width(*letter);
            left >= 0.0
        }
    };
    let end = Vec::from_iter(words.chars().rev().take_while(half()));
    words.chars().take_while(half()).chain(['…']).chain(end.into_iter().rev()).collect()
}

fn escaped(words: &str) -> String {
    // XML cannot hold most control characters, U+FFFE or U+FFFF, even when they are escaped.
    let words =
        words.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ");
    html_escape::encode_text(&words).into()
}

/// Writes text that is centred vertically on the point. `anchor` says which part of it lies at the
/// point: `start`, `middle` or `end`.
pub(super) fn text(f: &mut impl Write, (x, y): Point, anchor: &str, words: &str) -> fmt::Result {
    writeln!(
        f,
        r#"<text x="{x:.1}" y="{:.1}" text-anchor="{anchor}">{}</text>"#,
        y + 4.5,
        escaped(words)
    )
}

pub(super) fn line(
    f: &mut impl Write,
    points: impl IntoIterator<Item = Point>,
    style: Style,
    tooltip: &[String],
) -> fmt::Result {
    let points: String = points.into_iter().map(|(x, y)| format!("{x:.1},{y:.1} ")).collect();
    let Style { colour, shape, stroke: (width, opacity) } = style;
    write!(
        f,
        r#"<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="{width}" stroke-opacity="{opacity:.2}""#
    )?;
    if shape > 0 {
        write!(f, r#" stroke-dasharray="{}""#, SHAPES[shape].1)?;
    }
    close(f, "polyline", tooltip)
}

pub(super) fn dot(
    f: &mut impl Write,
    (x, y): Point,
    radius: f64,
    style: Style,
    tooltip: &[String],
) -> fmt::Result {
    let Style { colour, shape, .. } = style;
    if shape == 0 {
        write!(f, r#"<circle cx="{x:.1}" cy="{y:.1}" r="{radius}" fill="{colour}""#)?;
        return close(f, "circle", tooltip);
    }
    write!(f, r#"<path d="M{x:.1} {y:.1}{}" fill="{colour}""#, SHAPES[shape].0)?;
    close(f, "path", tooltip)
}

fn close(f: &mut impl Write, element: &str, tooltip: &[String]) -> fmt::Result {
    if tooltip.is_empty() {
        return writeln!(f, "/>");
    }
    let lines: Vec<String> = tooltip.iter().map(|line| escaped(line)).collect();
    writeln!(f, r#" class="row"><title>{}</title></{element}>"#, lines.join("\n"))
}

/// Writes the opening tag, the styles and the background. Text gets a white halo only if the viewer
/// supports `paint-order`. Otherwise the halo would be painted over the text and hide it.
pub(super) fn open(f: &mut impl Write, (width, height): Point) -> fmt::Result {
    let (width, height) = (width.ceil(), height.ceil());
    writeln!(
        f,
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="13" fill="#222" stroke-linecap="round">
<style>text {{ pointer-events: none }} .row:hover {{ stroke: #000; stroke-width: 3px; stroke-opacity: 1 }}
@supports (paint-order: stroke) {{ text {{ paint-order: stroke; stroke: #fff; stroke-width: 3px; stroke-linejoin: round }} }}</style>
<rect width="100%" height="100%" fill="#fff"/>"##
    )
}
