//! The names under which secrets stand.

use utf_engine::words::{is_any_of, words};

const SECRET_ENDINGS: &str = "authorization cookie token secret password passwd passphrase passwordhash pwd apikey \
    accesskey privatekey secretkey credential credentials sessionid signature jwt";

/// Of a field in a body.
pub fn is_secret_field(name: &str) -> bool {
    has_ending(name, SECRET_ENDINGS)
}

/// Of a header or a part of a URL, where plainer words also mean one.
pub fn is_secret_parameter(name: &str) -> bool {
    is_secret_field(name)
        || is_credential(name)
        || words(name).last().is_some_and(|last| is_any_of(last, &["key", "auth", "sig", "sid"]))
}

/// Of the secrets that let a request in. An endpoint may rightly ignore another, such as a page token or a CSRF token.
pub fn is_credential(name: &str) -> bool {
    const ENDINGS: &str = "authorization apikey apitoken authtoken accesstoken privatetoken sessionid session sessid \
        jwt sessiontoken authkey accesskey secretkey subscriptionkey functionskey apisecret clientsecret";
    ["token", "xtoken", "auth", "xauth", "sid", "connectsid"].contains(&letters(name).as_str())
        || has_ending(name, ENDINGS)
}

/// Such as the password `password`.
pub fn is_word_for_secret(value: &str) -> bool {
    SECRET_ENDINGS.split(' ').any(|word| word.eq_ignore_ascii_case(value))
}

pub fn letters(name: &str) -> String {
    name.replace(|letter: char| !letter.is_ascii_alphabetic(), "").to_ascii_lowercase()
}

fn has_ending(name: &str, endings: &str) -> bool {
    let letters = letters(name);
    endings.split(' ').any(|ending| letters.ends_with(ending))
}
