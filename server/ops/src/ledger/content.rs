//! A test's sections and code, which outlines do not keep.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Serialize;
use utf_engine::contract::Section;

use super::{Entry, Ledger};

pub struct Content {
    pub sections: BTreeMap<Section, String>,
    /// From the start of its first line.
    pub code: String,
    /// The code without the block.
    pub bare_code: String,
}

/// The shape that Universal Test Framework 1.0.3 stored.
#[derive(Serialize)]
struct Record<'c> {
    #[serde(flatten)]
    sections: &'c BTreeMap<Section, String>,
    rendered_code: &'c str,
    validation_violations: Vec<&'c str>,
    class_name: Option<&'c String>,
    function_name: &'c str,
    source_file: &'c str,
}

impl Content {
    fn of(entry: &Entry, text: &str) -> Self {
        let test = entry.test();
        let start = text[..test.span.start()].trim_end_matches([' ', '\t']).len();
        let block = test.contract.as_ref().and_then(|contract| contract.block(text));
        let (mut bare_code, mut copied) = (String::new(), start);
        for piece in
            test.contract.iter().flat_map(|contract| &contract.pieces).filter(|piece| test.span.contains(**piece))
        {
            bare_code.push_str(text[copied..piece.start()].trim_end());
            copied = piece.end();
        }
        bare_code.push_str(&text[copied..test.span.end()]);
        Self {
            sections: Section::ALL
                .into_iter()
                .map(|section| (section, block.as_ref().map_or("", |block| block.value(section)).to_owned()))
                .collect(),
            code: text[start..test.span.end()].to_owned(),
            bare_code: bare_code.trim_start_matches(['\r', '\n']).to_owned(),
        }
    }

    pub fn to_json(&self, entry: &Entry) -> String {
        let record = Record {
            sections: &self.sections,
            rendered_code: &self.code,
            validation_violations: entry.violations(),
            class_name: entry.key.suite.last(),
            function_name: &entry.key.name,
            source_file: &entry.key.file,
        };
        // The block is in it twice. Growing the text step by step would cost more than writing it.
        let mut json = Vec::with_capacity(2 * self.code.len() + 512);
        serde_json::to_writer(&mut json, &record).expect("it holds only text");
        String::from_utf8(json).expect("JSON is UTF-8")
    }
}

impl Ledger {
    /// Reads each file once, in parallel, and gives what `make` makes of each entry, in order.
    pub fn with_contents<'e, T: Send>(
        &self,
        entries: &[&'e Entry],
        make: impl Fn(&'e Entry, Content) -> T + Sync,
    ) -> anyhow::Result<Vec<T>> {
        let of_file = |entries: &[&'e Entry]| {
            let outline = &entries[0].outline;
            let text =
                self.project.text(&outline.path).ok().filter(|text| utf_engine::hash_text(text) == outline.text_hash);
            let text = text.ok_or_else(|| {
                anyhow::anyhow!("{} changed while it was being read; run the command again", outline.path)
            })?;
            Ok(entries.iter().map(|entry| make(entry, Content::of(entry, &text))).collect::<Vec<T>>())
        };
        let by_file: anyhow::Result<Vec<Vec<T>>> =
            entries.par_chunk_by(|a, b| a.key.file == b.key.file).map(of_file).collect();
        Ok(by_file?.into_iter().flatten().collect())
    }
}
