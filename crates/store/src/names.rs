//! When two spellings are the same name.

use unicode_normalization::UnicodeNormalization;

use crate::query::without_nul;

/// The form in which names are compared and searched: NFKC, without letter case.
pub fn fold(text: &str) -> String {
    if text.is_ascii() {
        return without_nul(text.to_ascii_lowercase());
    }
    // Going through upper case joins the letters with several lower-case forms: ß and ss, ς and σ.
    let upper = text.nfkc().flat_map(char::to_lowercase).flat_map(char::to_uppercase);
    without_nul(upper.flat_map(char::to_lowercase).nfkc().collect())
}
