//! What an import could not know, and took for granted.

/// Sentences for the user, and what they are about.
#[derive(Default)]
pub(super) struct Assumptions {
    pub sentences: Vec<String>,
    pub has_spacing: bool,
    pub has_more: bool,
}

impl Assumptions {
    pub fn about_spacing(&mut self, sentence: String) {
        self.has_spacing = true;
        self.sentences.push(sentence);
    }

    pub fn add(&mut self, sentence: String) {
        self.has_more = true;
        self.sentences.push(sentence);
    }
}
