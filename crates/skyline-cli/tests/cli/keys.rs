//! Rows that change: --key, --where and --per-group.

use std::collections::BTreeMap;

use skyline_testkit::{Distribution, Stream};

use crate::{Folder, assert_refused, printed, rows, run, spawn, wait_until};

#[derive(Clone, Copy)]
struct Event {
    time: i64,
    id: i64,
    shop: i64,
    is_sale: bool,
    price: Option<i64>,
    size: i64,
}

/// Tie-heavy, and up to two seconds out of order.
fn feed(seed: u64, length: usize) -> Vec<Event> {
    let event = |(number, row): (usize, &[f64])| {
        let [price, size, high, low, shop, chance] =
            std::array::from_fn(|column| row[column] as i64);
        Event {
            time: 10 + number as i64 / 2 - low % 3,
            id: high * 2 + low % 2,
            shop: shop % 3,
            is_sale: chance < 2,
            price: (chance != 5).then_some(price),
            size,
        }
    };
    Stream::new(Distribution::Ties, 6, seed).rows(length).chunks(6).enumerate().map(event).collect()
}

/// A sale's query columns hold what must not be read.
fn csv(events: &[Event]) -> String {
    let line = |&Event { time, id, shop, is_sale, price, size }: &Event| match (is_sale, price) {
        (true, _) => format!("{time},{id},,sold,gone,?\n"),
        (_, price) => format!(
            "{time},{id},{shop},ask,{},{size}\n",
            price.map_or(String::new(), |it| it.to_string())
        ),
    };
    String::from("t,id,shop,op,price,size\n") + &events.iter().map(line).collect::<String>()
}

const QUERY: &str =
    "--min price --max size --by shop --where op!=sold --missing skip --time t --lateness 2s";

/// What `watch` should print in its first four columns, straight from the definitions.
fn changes(events: &[Event], is_keyed: bool, window: &str) -> Vec<String> {
    let mut events = events.to_vec();
    events.sort_by_key(|event| event.time);
    let (mut live, mut members, mut lines) =
        (BTreeMap::<usize, Event>::new(), Vec::new(), Vec::new());
    let mut step =
        |live: &BTreeMap<usize, Event>, at: i64, arrival: usize, ended: Option<(usize, &str)>| {
            let beats = |a: &Event, b: &Event| {
                a.shop == b.shop
                    && a.price <= b.price
                    && a.size >= b.size
                    && (a.price, a.size) != (b.price, b.size)
            };
            let unbeaten =
                live.iter().filter(|(_, row)| !live.values().any(|other| beats(other, row)));
            let now: Vec<usize> = unbeaten.map(|(&row, _)| row).collect();
            for row in members.iter().filter(|row| !now.contains(row)) {
                let usual = if live.contains_key(row) { "dominated" } else { "expired" };
                lines.push(format!(
                    "{at},-1,{},{row}",
                    ended.filter(|it| it.0 == *row).map_or(usual, |it| it.1)
                ));
            }
            for row in now.iter().filter(|row| !members.contains(*row)) {
                lines.push(format!(
                    "{at},1,{},{row}",
                    if *row == arrival { "arrived" } else { "promoted" }
                ));
            }
            members = now;
        };
    let mut arrived: Vec<Event> = Vec::new();
    for event in
        events.into_iter().filter(|event| is_keyed || event.is_sale || event.price.is_some())
    {
        while let Some(due) = live
            .values()
            .map(|row| row.time + 9)
            .min()
            .filter(|&due| window == "9s" && due <= event.time)
        {
            live.retain(|_, row| row.time + 9 > due);
            step(&live, due, 0, None);
        }
        let arrives = !event.is_sale && event.price.is_some();
        arrived.extend(arrives.then_some(event));
        live.retain(|&row, old| match window {
            "20" => arrived.len() - row < 20,
            "6 --per-group" => {
                arrived[row..].iter().filter(|later| later.shop == old.shop).count() < 6
            }
            _ => true,
        });
        let old = live.extract_if(.., |_, old| is_keyed && old.id == event.id).next();
        live.extend(arrives.then_some((arrived.len(), event)));
        let ended = old.map(|(row, _)| (row, if arrives { "replaced" } else { "removed" }));
        step(&live, event.time, if arrives { arrived.len() } else { 0 }, ended);
    }
    lines
}

#[test]
fn every_change_is_that_of_the_definitions() {
    for (seed, window) in (1..).zip(["", "20", "9s", "6 --per-group"]) {
        let events = feed(seed, 600);
        for (key, algorithms) in
            [("--key id", &["engine", "lookout", "naive"][..]), ("", &["engine", "eager", "lazy"])]
        {
            let length =
                if window.is_empty() { String::new() } else { format!("--window {window}") };
            let (flags, expected) =
                (format!("{QUERY} {key} {length}"), changes(&events, !key.is_empty(), window));
            let mut members = BTreeMap::new();
            for algorithm in algorithms {
                let lines = rows(&format!("watch {flags} --algo {algorithm}"), csv(&events));
                let cells: Vec<Vec<&str>> =
                    lines.iter().map(|line| line.splitn(5, ',').collect()).collect();
                assert_eq!(
                    Vec::from_iter(cells.iter().map(|it| it[..4].join(","))),
                    expected,
                    "{flags} {algorithm}"
                );
                members.extend(cells.iter().map(|it| {
                    (it[3].parse::<u64>().unwrap(), (it[1] == "1").then(|| it[4].to_owned()))
                }));
            }
            assert!(
                rows(&format!("front {flags}"), csv(&events))
                    .into_iter()
                    .eq(members.into_values().flatten()),
                "{flags}"
            );
        }
    }
}

#[test]
fn after_kills_a_keyed_run_has_the_bytes_of_an_unbroken_one() {
    for flags in
        ["--key id --window 9s", "--key id --window 6 --per-group", "--window 6 --per-group"]
    {
        let folder = Folder::with(&[("in", csv(&feed(1, 5000)).as_bytes())]);
        let query = folder.expand(&format!("watch @in {QUERY} {flags}"));
        let expected = printed(&query, "");
        let command =
            folder.expand(&format!("{query} -o @out --checkpoint @state --checkpoint-every 37"));
        let mut kills = 0;
        for part in 1..6 {
            let mut child = spawn(&command);
            wait_until(|| {
                folder
                    .path("out")
                    .metadata()
                    .is_ok_and(|it| it.len() > expected.len() as u64 * part / 6)
            });
            child.kill().unwrap();
            kills += usize::from(!child.wait().unwrap().success());
        }
        assert!(
            kills > 0 && run(&command, "").status == 0 && folder.read("out") == expected.as_bytes(),
            "{flags}"
        );
        assert_refused(&command.replace("op!=sold", "op!=gone"), "", 1, "another query");
    }
}

/// Format 2 with note 3 wrote it from `1,a,ask,5`, `2,b,ask,6` and the sale of `a` at time 9, which
/// was held back. It must open for ever.
#[test]
fn a_stored_keyed_checkpoint_still_resumes() {
    const FLAGS: &str =
        "watch --min price --key id --where op!=sold --time t --lateness 2s --checkpoint @state";
    let folder = Folder::with(&[("state", include_bytes!("stored/keyed.checkpoint"))]);
    let lines = rows(&folder.expand(FLAGS), "t,id,op,price\n20,c,ask,7\n");
    assert_eq!(lines, ["9,-1,removed,1,1,a,ask,5", "9,1,promoted,2,2,b,ask,6"]);
}

#[test]
fn a_withdrawal_comes_at_the_count_of_arrivals_and_an_unknown_key_is_counted() {
    let input = "id,venue,op,price\nN7,x,ask,5\nN7,y,ask,6\nN7,z,sold,\nN7,x,sold,\nN7,x,sold,\n";
    let outcome = run("watch --min price --key id,venue --where op!=sold --stats", input);
    assert!(
        outcome.stdout.ends_with("2,-1,removed,1,N7,x,ask,5\n2,1,promoted,2,N7,y,ask,6\n"),
        "{outcome:?}"
    );
    assert!(
        outcome.stderr.contains("rows filtered out: 3\nremovals of unknown keys: 2\n"),
        "{outcome:?}"
    );
}

#[test]
fn a_row_that_fails_moves_the_clock_even_with_a_blank_key() {
    let flags =
        "front --min p --key id --where op=ask --time t --window 10s --missing skip --stats";
    let outcome = run(flags, "id,op,p,t\n1,ask,5,1\n,heartbeat,,99\n");
    assert!(
        outcome.stdout == "id,op,p,t\n" && outcome.stderr.contains("peak rows retained: 1"),
        "{outcome:?}"
    );
}

#[test]
fn a_filters_point_is_refused_where_it_could_mark_thousands() {
    let input = "id;p\n1;900,5\n2;1.500\n";
    assert_refused("front --min id --where p<1.500", input, 1, "write that like 1500 or 1.5");
    assert_eq!(rows("front --max id --where p<1499.5", input), ["1,\"900,5\""]);
}

#[test]
fn keys_serve_a_reverse_skyline_and_a_plot() {
    let (folder, input) = (Folder::with(&[]), "id,a,b\nx,1,1\ny,1,1\nx,-3,-3\n");
    assert_eq!(rows("front --reverse a=0,b=0 --key id", input), ["y,1,1", "x,-3,-3"]);
    rows(&folder.expand("front --min a,b --key id --plot @keyed.svg"), input);
    rows(&folder.expand("front --min a,b --plot @live.svg --show id"), "id,a,b\ny,1,1\nx,-3,-3\n");
    assert!(folder.read("keyed.svg") == folder.read("live.svg"));
}

#[test]
fn a_filter_gives_the_same_rows_from_any_format() {
    let filters = "--min price --where price>20 --where price<=90 --where shop!=a";
    let (folder, input) = (Folder::with(&[]), "shop,price\nb,10\na,25\nb,30\nc,30\nb,95\n");
    rows(&folder.expand("front --min price --by shop,price -o @in.parquet"), input);
    rows(&folder.expand("front --min price --by shop,price -o @in.jsonl"), input);
    for file in ["-", "@in.parquet", "@in.jsonl"] {
        assert_eq!(
            rows(&folder.expand(&format!("front {file} {filters}")), input),
            ["b,30", "c,30"],
            "{file}"
        );
    }
    assert!(
        run("front --min price --where shop=z", input).stderr.contains("no row met the filters")
    );
}

#[cfg(feature = "cluster")]
#[test]
fn a_cluster_filters_and_moves_its_clock_but_takes_no_keys() {
    let folder = Folder::with(&[
        ("a", b"t,op,price\n1,ask,1\n8,ask,5\n"),
        ("b", b"t,op,price\n2,sold,?\n12,sold,?\n"),
    ]);
    let command =
        folder.expand("cluster front @a @b --min price --time t --window 10s --where op!=sold");
    assert_eq!(rows(&command, ""), ["8,ask,5"]);
    assert_eq!(rows(&command.replace("front", "watch"), "").len(), 3);
    assert_refused(&format!("{command} --key op"), "", 2, "cannot take --key, since");
    let per_group = command.replace("10s", "10 --by op --per-group");
    assert_refused(&per_group, "", 2, "cannot take --per-group, since");
}

#[test]
fn what_cannot_be_done_is_refused_with_the_way_out() {
    for (flags, status, message) in [
        ("--where price", 2, "--where 'price<=200'"),
        ("--where <=200", 2, "names no column; write a filter like"),
        ("--where prize<=200", 2, "--where 'price<=200'"),
        ("--where id>7", 1, "line 2, column \"id\": \"a\" is not a number"),
        ("--key id", 1, "line 3, column \"id\": \"\" is a missing key"),
        ("--key id --missing worst", 1, "is a missing key"),
        (
            "--key id --algo eager",
            2,
            "eager cannot take rows that are replaced or removed by key; use engine",
        ),
        ("--per-group --window 3", 2, "--per-group needs --by"),
        ("--per-group --by id --window 3s --time price", 2, "a --window that counts rows"),
    ] {
        assert_refused(
            &format!("front --min price {flags}"),
            "id,price\na,1\n,2\n",
            status,
            message,
        );
    }
}

#[test]
fn a_key_that_is_named_as_missing_replaces_nothing() {
    assert_refused("front --min p --key k --na -", "k,p\n-,1\n-,2\n", 1, "missing key");
}
