//! Two texts as rows of lines side by side.

use similar::{Algorithm, DiffTag, capture_diff_slices};

/// Unchanged lines that stay in view on each side of a change.
const CONTEXT: usize = 3;
/// A line of more words than this is marked as a whole.
const MOST_WORDS: usize = 4_000;

/// A line's number, from 1, and its text.
pub type Line = (usize, String);

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub before: Option<Line>,
    pub after: Option<Line>,
    pub is_changed: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Block {
    Shown(Row),
    /// Unchanged rows that are far from any change.
    Folded(Vec<Row>),
}

pub fn compare(before: &str, after: &str) -> Vec<Block> {
    let (before, after) = (lines(before), lines(after));
    let stretches = capture_diff_slices(Algorithm::Myers, &before, &after);
    let mut blocks = Vec::new();
    for (index, stretch) in stretches.iter().enumerate() {
        let (tag, mut old, mut new) = stretch.as_tag_tuple();
        let is_changed = tag != DiffTag::Equal;
        let count = old.len().max(new.len());
        let mut rows = (0..count).map(|_| Row {
            before: old.next().map(|at| (at + 1, before[at].to_owned())),
            after: new.next().map(|at| (at + 1, after[at].to_owned())),
            is_changed,
        });
        let head = if index == 0 { 0 } else { CONTEXT };
        let tail = if index + 1 == stretches.len() { 0 } else { CONTEXT };
        let hidden = count.saturating_sub(head + tail);
        if !is_changed && hidden > CONTEXT {
            blocks.extend(rows.by_ref().take(head).map(Block::Shown));
            blocks.push(Block::Folded(rows.by_ref().take(hidden).collect()));
        }
        blocks.extend(rows.map(Block::Shown));
    }
    blocks
}

/// Splitting at line feeds alone keeps a changed line ending, or a last one, a change.
fn lines(text: &str) -> Vec<&str> {
    if text.is_empty() { Vec::new() } else { text.split('\n').collect() }
}

/// A line that replaced another, as pieces of each that are changed or not.
pub fn pieces(before: &str, after: &str) -> [Vec<(bool, String)>; 2] {
    let (old, new) = (words(before), words(after));
    let whole = || [before, after].map(|line| vec![(false, line.to_owned())]);
    if old.len().max(new.len()) > MOST_WORDS {
        return whole();
    }
    let mut sides = [Vec::new(), Vec::new()];
    for stretch in capture_diff_slices(Algorithm::Myers, &old, &new) {
        let (tag, from, to) = stretch.as_tag_tuple();
        for (side, words) in sides.iter_mut().zip([&old[from], &new[to]]) {
            side.extend((!words.is_empty()).then(|| (tag != DiffTag::Equal, words.concat())));
        }
    }
    let shares_words = sides[0].iter().any(|(differs, text)| !differs && !text.trim().is_empty());
    if shares_words { sides } else { whole() }
}

/// Runs of ASCII letters and digits, and every other character by itself: Japanese has no spaces.
fn words(mut line: &str) -> Vec<&str> {
    let mut words = Vec::new();
    while let Some(first) = line.chars().next() {
        let run = line.bytes().take_while(u8::is_ascii_alphanumeric).count();
        let (word, rest) = line.split_at(run.max(first.len_utf8()));
        words.push(word);
        line = rest;
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outline(before: &str, after: &str) -> String {
        let sign = |block| match block {
            Block::Folded(rows) => format!("[{}]", rows.len()),
            Block::Shown(Row { is_changed: false, .. }) => "=".to_owned(),
            Block::Shown(Row { before: None, .. }) => "+".to_owned(),
            Block::Shown(Row { after: None, .. }) => "-".to_owned(),
            Block::Shown(_) => "~".to_owned(),
        };
        compare(before, after).into_iter().map(sign).collect()
    }

    #[test]
    fn lines_far_from_a_change_are_folded() {
        let text: String = (1..=60).map(|number| format!("line {number}.\n")).collect();
        let edited = text.replace("line 20.", "twenty").replace("line 40.\n", "");
        assert_eq!(outline(&text, &edited), "[16]===~===[13]===-===[18]");
        assert_eq!(outline(&text, &text), "[61]");
    }

    #[test]
    fn an_empty_text_has_no_lines_and_line_endings_count() {
        assert_eq!(outline("", "a\nb"), "++");
        assert_eq!(outline("a", "a\n"), "=+");
        assert_eq!(outline("a\r\nb", "a\nb"), "~=");
    }

    #[test]
    fn the_changed_words_of_a_line_are_marked() {
        let marked = |before, after| {
            let [_, new] = pieces(before, after);
            new.into_iter()
                .filter_map(|(differs, text)| differs.then_some(text))
                .collect::<Vec<_>>()
        };
        assert_eq!(marked("return a + b", "return a + total"), ["total"]);
        assert_eq!(marked("天気を返す", "気温を返す"), ["温"]);
        assert!(marked("one two", "three four").is_empty());
    }
}
