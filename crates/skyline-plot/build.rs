//! Takes plotly.js out of the `plotly` crate. The library then links none of that crate, nor the `MathJax` that
//! the crate embeds beside the script.

use std::path::PathBuf;
use std::{env, fs};

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let elements = plotly::Plot::offline_js_sources();
    let mut scripts = elements.split_inclusive("</script>");
    let script =
        scripts.find(|it| it.contains("* plotly.js v")).expect("the crate embeds plotly.js");
    // Nearly all of plotly.js runs when it loads. Told so, V8 parses it only once.
    let script = script.replacen('>', ">//# allFunctionsCalledOnLoad\n", 1);
    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    fs::write(folder.join("plotly.html"), script).expect("the build folder can be written");
}
