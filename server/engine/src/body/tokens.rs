//! C++ that macros keep from being parsed is read word by word, and every word is taken for a call.

use utf_model::Span;

use super::{Reference, Start, is_named_like_assertion};
use crate::form::Form;
use crate::language::Demand;

pub(crate) struct Tokens<'t> {
    pub words: Vec<&'t str>,
    /// Its braces match, so it is the whole of a declaration and not one that is still being typed.
    pub is_closed: bool,
}

impl<'t> Tokens<'t> {
    pub fn of(form: &Form<'t>, span: Span) -> Self {
        let comments = form.comments_in(span);
        let starts = [span.start()].into_iter().chain(comments.iter().map(|comment| comment.end()));
        let ends = comments.iter().map(|comment| comment.start()).chain([span.end()]);
        let code: Vec<&str> = starts.zip(ends).filter_map(|(start, end)| form.text.get(start..end)).collect();
        let count = |brace: char| code.iter().map(|part| part.matches(brace).count()).sum::<usize>();
        let words = code.iter().flat_map(|part| part.split(|letter: char| !letter.is_alphanumeric() && letter != '_'));
        Self {
            words: words.filter(|word| !word.is_empty()).collect(),
            is_closed: (1..=count('}')).contains(&count('{')),
        }
    }

    pub fn assert(&self, form: &Form<'_>) -> bool {
        let is_assertion = |word: &&str| {
            let is_macro = !word.contains(char::is_lowercase) || word.contains("ssert");
            is_macro && form.language.vocabulary().demand(word).is_some_and(|demand| demand != Demand::Succeed)
        };
        self.words.iter().any(|word| is_assertion(word) || *word == "static_assert")
    }

    pub fn references(&self) -> Vec<Reference> {
        let reference = |word: &&str| Reference {
            has_doubt: !word.contains(char::is_lowercase) && (is_named_like_assertion(word) || word.contains("CHECK")),
            called: true,
            is_final: true,
            ..Reference::new(Start::Name, vec![(*word).to_owned()])
        };
        super::reference::tidy(self.words.iter().map(reference).collect())
    }
}
