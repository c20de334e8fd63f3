//! What `--plot` draws.

use crate::{Folder, assert_refused, printed};

fn plot(flags: &str, input: &str) -> String {
    let folder = Folder::with(&[]);
    printed(&folder.expand(&format!("front --plot @p.svg {flags}")), input);
    String::from_utf8(folder.read("p.svg")).unwrap()
}

/// The value of an attribute in each line that has it.
fn numbers(svg: &str, attribute: &str) -> Vec<f64> {
    let values = svg
        .lines()
        .filter_map(|line| line.split_once(&format!(" {attribute}=\""))?.1.split_once('"'));
    values.filter_map(|(value, _)| value.parse().ok()).collect()
}

fn texts(svg: &str) -> Vec<&str> {
    svg.lines().filter_map(|line| Some(line.strip_suffix("</text>")?.split_once('>')?.1)).collect()
}

#[test]
fn a_plot_shows_each_row_and_keeps_labels_as_text() {
    let input = "<a>,b,c\n1,1e308,<i>&\n2,-1e308,<i>&\n2.5,inf,<i>&\n";
    let scatter = plot("--min <a>,b", input);
    assert_eq!(
        (scatter.matches("r=\"3.5\"").count(), scatter.matches("r=\"1.8\"").count()),
        (2, 1)
    );
    let parallel = plot("--min <a>,b --prefer c=<i>&", input);
    assert!(
        parallel.contains("&lt;a&gt;: less") && parallel.contains("&lt;i&gt;&amp;"),
        "{parallel}"
    );
    let named = plot("--min <a>,b --by c --label c --log <a>,b --rank", input);
    for svg in [scatter, parallel, named, plot("--min b", "b\n"), plot("--min b --log b", "b\n0\n")]
    {
        // Only the third row's tooltip and the note on it may name an infinity.
        let rest = svg.replace("\nb: inf", "").replace(">b: infinite and missing values lie", "");
        assert!(["<a>", "<i>", "NaN", "inf"].iter().all(|text| !rest.contains(text)), "{svg}");
    }
}

const MODELS: &str =
    "name,kind,cost,error\nash,tree,1,100\nelm,tree,10,10\noak,tree,20,20\nweb,net,100,1\n";

#[test]
fn labels_name_the_skyline_and_every_dot_has_its_row() {
    for query in ["--min cost,error", "--min cost,error --prefer kind=tree,net"] {
        let svg = plot(&format!("{query} --label NAME --show kind"), MODELS);
        let named = ["ash", "elm", "oak", "web"].map(|name| texts(&svg).contains(&name));
        assert_eq!((named, svg.matches("<title>").count()), ([true, true, false, true], 4));
        assert!(svg.contains("<title>name: oak\nkind: tree\ncost: 20\nerror: 20</title>"), "{svg}");
    }
}

#[test]
fn the_labels_of_close_dots_do_not_change_places() {
    let svg =
        plot("data/trials.csv --max accuracy --min latency_ms --label trial --log latency_ms", "");
    let height = |name| numbers(svg.lines().find(|line| texts(line) == [name]).unwrap(), "y")[0];
    assert!(height("t06") < height("t05") && height("t02") < height("t01"), "{svg}");
}

#[test]
fn the_row_in_question_is_marked_and_named() {
    let svg = plot("--min cost,error --why name=oak --label name", MODELS);
    assert!(
        ["elm", "oak", "the row in question"].iter().all(|text| texts(&svg).contains(text)),
        "{svg}"
    );
    assert_eq!(svg.matches("<title>name: oak").count(), 1);
}

#[test]
fn a_legend_names_groups_and_ranks() {
    let svg = plot("--min cost,error --by kind --rank --show name", MODELS);
    assert!(texts(&svg).ends_with(&["kind", "net", "tree", "rank", "1", "2"]), "{svg}");
    let fill = |name: &str| {
        let line = svg.lines().zip(svg.lines().skip(1)).find(|(_, next)| next.ends_with(name));
        line.unwrap().0.split("fill=").nth(1).unwrap()[..9].to_owned()
    };
    assert!(fill("ash") == fill("elm") && fill("elm") != fill("oak") && fill("elm") != fill("web"));

    let many: String = (0..30).map(|group| format!("{group},1,1\n")).collect();
    assert!(
        texts(&plot("--min a,b --by g", &format!("g,a,b\n{many}"))).contains(&"6 other groups")
    );
}

#[test]
fn a_logarithmic_axis_spaces_powers_evenly() {
    let across = numbers(&plot("--min cost,error --log cost", MODELS), "cx");
    let [_, ash, elm, web] = across[..] else { panic!("{across:?}") };
    assert!(((elm - ash) - (web - elm)).abs() < 0.2 && ash < elm, "{across:?}");
    assert!(
        plot("--min a,b --log a", "a,b\n0,2\n5,1\n").contains("a: zero and less have no logarithm")
    );
}

#[test]
fn no_text_runs_off_the_picture() {
    let (name, value) = ("W".repeat(70), "M".repeat(50));
    let input =
        format!("{name},b,c,d\n-123456789.5,2024-01-01,{value},1\n-123456788.5,2023-01-01,x,1\n");
    for query in [
        format!("--min {name},b"),
        format!("--min b --prefer c={value},x"),
        format!("--min {name},b,d"),
    ] {
        let svg = plot(&format!("{query} --label c --by c"), &input);
        for line in svg.lines().filter(|line| line.starts_with("<text")) {
            let letters = texts(line)[0].chars();
            let width: f64 =
                letters.map(|letter| if letter.is_uppercase() { 11.0 } else { 6.0 }).sum();
            let before = if line.contains("\"end\"") {
                1.0
            } else if line.contains("\"middle\"") {
                0.5
            } else {
                0.0
            };
            let left = numbers(line, "x")[0] - before * width;
            assert!(left >= 0.0 && left + width <= numbers(&svg, "width")[0], "{line}");
        }
    }
}

#[test]
fn plot_flags_that_do_not_fit_are_refused() {
    let folder = Folder::with(&[]);
    for (flags, message) in [
        ("--min a --label a", "--plot"),
        ("--min a --plot @p.svg --label z", "no column is called \"z\""),
        ("--min a --plot @p.svg --log b", "not compared by a column called \"b\""),
        ("--min a,b --plot @p.svg --log b", "column \"b\" holds dates"),
        ("--prefer a=1 --plot @p.svg --log a", "holds categories"),
    ] {
        assert_refused(
            &folder.expand(&format!("front {flags}")),
            "a,b\n1,2024-01-01\n",
            2,
            message,
        );
    }
}

#[test]
fn the_name_of_another_kind_of_picture_is_refused() {
    assert_refused(
        "front --min a --plot front.PNG",
        "a\n1\n",
        2,
        "in .html for a page, or in .svg",
    );
    assert_refused("watch --min a --current best.csv --title Best", "a\n1\n", 2, "are for a page");
}

#[test]
fn a_plot_holds_only_the_columns_that_the_command_names() {
    let table = "p,q,shop,stock,email\n1,1,a,5,first@example.org\n2,2,a,5,second@example.org\n";
    let svg = plot("--min p,q --by shop --where stock>0", table);
    assert!(
        svg.contains("<title>p: 2\nq: 2\nshop: a\nstock: 5</title>") && !svg.contains("example"),
        "{svg}"
    );
    assert!(plot("--min p,q --show email", table).contains("email: second@example.org"));
    let nested = plot("--min m.p", "{\"m\":{\"p\":1,\"email\":\"first@example.org\"}}\n");
    assert!(nested.contains("m.p: 1") && !nested.contains("example"), "{nested}");
}

#[test]
fn a_picture_is_zoomed_to_the_skyline() {
    let svg = plot("--min a,b --title <Best>", "a,b\n1,2\n2,1\n2,2\n9000,9000\n");
    let across = numbers(&svg, "cx");
    assert!(across.len() == 3 && across[2] - across[1] > 300.0, "{across:?}");
    assert!(
        texts(&svg)[0] == "&lt;Best&gt;" && svg.contains("Beaten rows beyond them: 1."),
        "{svg}"
    );
}

#[test]
fn a_picture_of_a_large_skyline_is_small_and_keeps_its_ends() {
    for query in ["a1,a2", "a1,a2,a3"] {
        let rows =
            printed(&format!("gen --dist sphere --dims {} --rows 30000", query.len() / 3 + 1), "");
        let values = || {
            rows.lines().skip(1).map(|line| line.split(',').next().unwrap().parse::<f64>().unwrap())
        };
        let svg = plot(&format!("--min {query}"), &rows);
        assert!(svg.len() < 500_000 && svg.contains("The skyline's 30000 rows ("), "{}", svg.len());
        let drawn = || {
            svg.split("<title>a1: ")
                .skip(1)
                .map(|it| it.lines().next().unwrap().parse::<f64>().unwrap())
        };
        for end in [f64::min, f64::max] {
            assert!((values().reduce(end).unwrap() - drawn().reduce(end).unwrap()).abs() < 0.002);
        }
    }
}
