//! The keys and values of JSON Lines.

use crate::{Folder, assert_refused, printed, rows};

#[test]
fn keys_that_differ_in_case_are_different_keys() {
    let table = "{\"v\":5}\n{\"V\":1,\"v\":6}\n{\"V\":0}\n";
    for name in ["v", "V"] {
        assert_eq!(rows(&format!("front --min {name} --missing skip"), table), ["5"]);
    }
    // Like any columns, those of two files still match whatever their case.
    let folder = Folder::with(&[("a", b"{\"v\":5,\"id\":1}"), ("b", b"{\"ID\":2,\"V\":4}")]);
    assert_eq!(printed(&folder.expand("front @a @b --min v"), ""), "v,id\n4,2\n");
}

#[test]
fn a_path_names_a_nested_field_unless_a_key_has_that_name() {
    let table = r#"{"id":"a","m":{"x":{"y":3}}}
{"id":"b","m":{"x":{"y":0}},"m.x.y":4}
{"id":"c","m":{"x.y":2}}
{"id":"d","m":null}
"#;
    assert_eq!(
        printed("front --min M.x.y --missing skip", table),
        "id,m,m.x.y\nc,\"{\"\"x.y\"\":2}\",2\n"
    );
    assert_refused("front --min m.x.z", table, 1, "the nearest is \"m.x.y\"");
}

#[test]
fn pythons_nan_is_missing_and_its_infinity_a_value() {
    let table = r#"{"id":"NaN \" NaN","v":-Infinity}
{"id":"b","v":NaN}
{"id":"c","v":Infinity,"w":[NaN]}
"#;
    assert_eq!(rows("front --min v --missing skip", table), [r#""NaN "" NaN",-Infinity"#]);
    assert_eq!(rows("front --max v --missing skip", table), ["c,Infinity"]);
    assert_refused("front --min v", table, 1, "line 2");
}

#[test]
fn a_mistyped_key_and_an_indented_document_are_named() {
    assert_refused("front --min loos", "{\"id\":1,\"loss\":2}\n", 1, "the nearest is \"loss\"");
    assert_refused(
        "front --min loos --missing skip",
        "{\"loss\":2}\n",
        2,
        "the nearest is \"loss\"",
    );
    assert_refused("front --min loss", "{\n  \"loss\": 2\n}\n", 1, "jq");
}
