//! The cells of a line.

use scaleup_tools::regex;

/// Splits a line by the strongest separator in it, so that a weaker one can group digits. Empty
/// cells at the ends are dropped.
pub fn split(line: &str) -> Vec<String> {
    let unquoted = regex!(r#""[^"]*""#).replace_all(line, "q");
    let cell = if unquoted.contains(['\t', ';', '|']) {
        regex!(r#"\s*?("[^"]*"|[^\t;|]*) *(?:[\t;|]|$)"#)
    } else if regex!(r"[^,\s] +[^,\s]").is_match(&unquoted) {
        regex!(r#"("[^"]*"|[^ ]+?),?(?: +|$)"#)
    } else {
        regex!(r#" *("[^"]*"|[^,]*) *(?:,|$)"#)
    };
    let cells = cell.captures_iter(line).map(|found| found[1].trim_matches([' ', '"']).to_owned());
    let mut cells: Vec<_> = cells.skip_while(String::is_empty).collect();
    cells.truncate(cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
    cells
}
