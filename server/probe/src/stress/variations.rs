//! The wrong requests that are made from a right one. The same request always gives the same ones.

use anyhow::Result;
use utf_design::covering;
use utf_design::space::Space;
use utf_engine::words::listed;

use super::credentials::Carrier;
use super::fields::{Field, Ranges};
use crate::request::Request;

/// So many fields go wrong together, each in so many ways.
const PAIRED_FIELDS: usize = 6;
const PAIRED_CHANGES: usize = 3;
const WRONG_TOKEN: &str = "utf-wrong-token";

pub struct Variation {
    pub title: String,
    pub request: Request,
    pub refusal: Refusal,
}

/// Whether a variation must be turned away.
#[derive(PartialEq)]
pub enum Refusal {
    Optional,
    /// Its credentials are bad.
    Required,
    /// It lacks this, which is a credential if the answer is that access is denied.
    Telling(Carrier),
    /// Its value for this is bad.
    RequiredIfCredential(Carrier),
}

/// In the order of their worth, since only so many are sent.
pub fn of(request: &Request, ranges: &Ranges, credentials: &[String]) -> Result<Vec<Variation>> {
    let varied = |title: String, change: &dyn Fn(&mut Request)| {
        let mut request = request.clone();
        change(&mut request);
        Variation { title, request, refusal: Refusal::Optional }
    };
    let mut all = Vec::new();
    let known = Carrier::known(request, credentials);
    // Beside a credential, what access depends on is more likely a project or a client, of which any may be right.
    let suspects = if known.is_empty() { Carrier::suspects(request) } else { Vec::new() };
    let faults = [("no", None), ("wrong", Some(WRONG_TOKEN)), ("empty", Some(""))];
    for (fault, token) in faults {
        // All at once, since any one that is left might let the request in.
        let replace = |request: &mut Request| known.iter().for_each(|carrier| carrier.replace(request, token));
        all.push(Variation { refusal: Refusal::Required, ..varied(format!("{fault} credentials"), &replace) });
    }
    for (suspect, (fault, token)) in suspects.iter().flat_map(|suspect| faults.map(|fault| (suspect, fault))) {
        let (title, refusal) = match token {
            None => (format!("{} missing", suspect.title()), Refusal::Telling(suspect.clone())),
            Some(_) => (format!("{} {fault}", suspect.title()), Refusal::RequiredIfCredential(suspect.clone())),
        };
        all.push(Variation { refusal, ..varied(title, &|request| suspect.replace(request, token)) });
    }
    if let Some(body) = request.body.as_ref().filter(|_| request.json().is_some()) {
        let bodies = [
            ("malformed JSON: cut short", body[..body.floor_char_boundary(body.len() / 2)].to_owned()),
            ("malformed JSON: text after it", format!("{body} x")),
            ("an empty body", String::new()),
            ("a body of null", "null".to_owned()),
            ("a body of the other kind", if body.trim_start().starts_with('[') { "{}" } else { "[]" }.to_owned()),
        ];
        all.extend(bodies.map(|(title, body)| varied(title.to_owned(), &|request| request.body = Some(body.clone()))));
        let as_text = |request: &mut Request| request.headers.set("content-type", Some("text/plain".to_owned()));
        all.push(varied("the body as text/plain".to_owned(), &as_text));
    }
    let unknown = |request: &mut Request| _ = request.url.query_pairs_mut().append_pair("utf_unknown", "it's <b>");
    all.push(varied("an unknown query parameter".to_owned(), &unknown));

    let fields = Field::all(request);
    let changes: Vec<_> = fields.iter().map(|field| field.changes(ranges)).collect();
    let together = |chosen: &[(usize, usize)]| {
        let titles =
            chosen.iter().map(|(field, change)| format!("{} {}", fields[*field].name, changes[*field][*change].0));
        varied(listed(titles, "and"), &|request| {
            chosen
                .iter()
                .for_each(|(field, change)| fields[*field].change(request, changes[*field][*change].1.as_ref()));
        })
    };
    // Each field gets its first change before any gets its second.
    for round in 0..changes.iter().map(Vec::len).max().unwrap_or(0) {
        all.extend(
            (0..fields.len()).filter(|field| round < changes[*field].len()).map(|field| together(&[(field, round)])),
        );
    }
    let is_paired = |field: &usize| !fields[*field].is_container() && !fields[*field].is_in_path();
    let paired: Vec<usize> = (0..fields.len()).filter(is_paired).take(PAIRED_FIELDS).collect();
    if paired.len() > 1 {
        // Value 0 leaves a field as it is.
        let sizes = paired.iter().map(|field| 1 + changes[*field].len().min(PAIRED_CHANGES)).collect();
        let wanted = covering::Request { strength: 2, seed: 0, effort: 0.001, kept: &[] };
        for row in covering::generate(&Space { sizes, forbidden: Vec::new() }, &wanted, &())?.rows {
            let chosen = paired.iter().zip(row).filter_map(|(field, value)| Some((*field, value.checked_sub(1)?)));
            all.push(together(&chosen.collect::<Vec<_>>()));
        }
    }

    let mut distinct: Vec<Variation> = Vec::new();
    for variation in all {
        if variation.request != *request && distinct.iter().all(|known| known.request != variation.request) {
            distinct.push(variation);
        }
    }
    Ok(distinct)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn variations(spec: Value) -> Vec<Variation> {
        let spec: crate::Spec = serde_json::from_value(spec).unwrap();
        let request = Request::of(&spec).unwrap();
        of(&request, &Ranges::of(&spec.ranges, &request).unwrap(), &spec.credentials).unwrap()
    }

    #[test]
    fn each_kind_of_field_goes_wrong_alone_and_in_pairs() {
        let body = json!({"age": 30, "user": {"a/b": "x"}, "tags": ["t"]});
        let all =
            variations(json!({"url": "http://localhost/users/7?page=1", "body": body, "ranges": {"age": [18, 65]}}));
        let titled = |title: &str| &all.iter().find(|variation| variation.title == title).expect(title).request;
        assert_eq!(titled("age = 66").json().unwrap()["age"], 66);
        assert_eq!(titled("user.a/b missing").json().unwrap()["user"], json!({}));
        assert_eq!(titled("tags.0 of 256 characters").json().unwrap()["tags"][0].as_str().unwrap().len(), 256);
        assert_eq!(titled("page = -1").url.as_str(), "http://localhost/users/7?page=-1");
        assert_eq!(titled("path.1 = 2147483648").url.as_str(), "http://localhost/users/2147483648?page=1");
        assert!(
            all.iter()
                .any(|variation| variation.title.contains("age missing") && variation.title.contains("page missing"))
        );
    }

    #[test]
    fn only_credentials_must_be_refused() {
        let refused = |headers: Value| {
            let all = variations(json!({"url": "http://localhost/?page_token=a", "headers": headers}));
            all.into_iter()
                .filter(|variation| variation.refusal == Refusal::Required)
                .map(|variation| variation.request.headers)
                .collect::<Vec<_>>()
        };
        assert!(
            refused(json!({"Cookie": "theme=dark;lang=en", "X-CSRF-Token": "a", "Idempotency-Key": "b"})).is_empty()
        );
        for name in ["X-Session-Token", "X-Auth-Key", "Ocp-Apim-Subscription-Key"] {
            assert_eq!(refused(json!({name: "a"})).len(), 3, "{name}");
        }
        assert_eq!(refused(json!({"X-Shop": "Bearer a"})).len(), 3);
        let wrong = &refused(json!({"Authorization": "Bearer a", "Cookie": "theme=dark; sid=a"}))[1];
        assert_eq!(wrong.get("authorization").unwrap(), "Bearer utf-wrong-token");
        assert_eq!(wrong.get("cookie").unwrap(), "theme=dark; sid=utf-wrong-token");
    }
}
