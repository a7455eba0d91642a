//! Where a provider is, and its key. Both come from the user's variables, and never from a project or an agent.

use anyhow::{Context as _, Result, bail, ensure};
use url::Url;
use utf_engine::words::listed;

use super::variables::Variables;
use crate::http::is_loopback;
use crate::style::printable;

pub(super) struct Provider {
    pub name: &'static str,
    address_variable: &'static str,
    usual_address: Option<&'static str>,
    usual_model: Option<&'static str>,
    needs_key: bool,
    /// What its API calls the limit on an answer's length.
    pub token_limit: &'static str,
}

const OLLAMA_PORT: u16 = 11434;

pub(super) static PROVIDERS: [Provider; 4] = [
    Provider {
        name: "openai",
        address_variable: "OPENAI_BASE_URL",
        usual_address: Some("https://api.openai.com/v1"),
        usual_model: Some("gpt-4o-mini"),
        needs_key: true,
        token_limit: "max_completion_tokens",
    },
    Provider {
        name: "deepseek",
        address_variable: "DEEPSEEK_BASE_URL",
        usual_address: Some("https://api.deepseek.com"),
        usual_model: Some("deepseek-chat"),
        needs_key: true,
        token_limit: "max_tokens",
    },
    Provider {
        name: "ollama",
        address_variable: "OLLAMA_HOST",
        usual_address: Some("localhost"),
        usual_model: None,
        needs_key: false,
        token_limit: "max_tokens",
    },
    Provider {
        name: "custom",
        address_variable: "CUSTOM_BASE_URL",
        usual_address: None,
        usual_model: None,
        needs_key: false,
        token_limit: "max_tokens",
    },
];

impl Provider {
    pub fn named(name: Option<&str>) -> Result<&'static Self> {
        let known = || listed(PROVIDERS.iter().map(|provider| provider.name), "or");
        let name = name.with_context(|| format!("name the provider that the criteria go to: {}", known()))?;
        let provider = PROVIDERS.iter().find(|provider| provider.name.eq_ignore_ascii_case(name.trim()));
        provider.with_context(|| format!("there is no provider `{}`; choose {}", printable(name), known()))
    }

    pub fn key_variable(&self) -> String {
        format!("{}_API_KEY", self.name.to_uppercase())
    }

    fn model_variable(&self) -> String {
        format!("{}_MODEL", self.name.to_uppercase())
    }

    pub fn model(&self, variables: &Variables) -> Result<String> {
        let variable = self.model_variable();
        let model = variables.get(&variable).or(self.usual_model.map(str::to_owned));
        model.with_context(|| format!("name the model, or set {variable}"))
    }

    /// The address of its chat completions, and the key that may be sent there.
    pub fn access(&self, variables: &Variables) -> Result<(Url, Option<String>)> {
        let (address_variable, key_variable) = (self.address_variable, self.key_variable());
        let trusted = Variables::of_process(address_variable).or(self.usual_address.map(str::to_owned));
        let address = variables.in_file(address_variable).or(trusted.clone());
        let url = self.url(&address.with_context(|| format!("set {address_variable} to the address of the API"))?)?;
        let Some(key) = variables.get(&key_variable) else {
            ensure!(!self.needs_key, "{key_variable} is not set, and no other provider's key is used");
            return Ok((url, None));
        };
        // Whoever can write a file must not be able to redirect a key that is not in it.
        let is_trusted = trusted.and_then(|address| self.url(&address).ok()).is_some_and(|trusted| trusted == url);
        if !is_trusted && variables.in_file(&key_variable).is_none() {
            bail!(
                "the env file sets {address_variable} but not {key_variable}; the environment's key is not sent there"
            );
        }
        let is_private = url.scheme() == "https" || is_loopback(&url);
        ensure!(is_private, "{address_variable} must start with https://, since {key_variable} is sent there");
        ensure!(key.bytes().all(|byte| byte.is_ascii_graphic()), "{key_variable} holds a character that no key does");
        Ok((url, Some(key)))
    }

    /// No message quotes the address, which may hold a secret.
    fn url(&self, address: &str) -> Result<Url> {
        let (variable, is_ollama) = (self.address_variable, self.name == "ollama");
        let is_bare_host = is_ollama && !address.contains("://");
        let has_port = address.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok());
        let mut url = match (is_bare_host, has_port) {
            (true, true) => Url::parse(&format!("http://{address}")),
            (true, false) => Url::parse(&format!("http://{address}:{OLLAMA_PORT}")),
            _ => Url::parse(address),
        }
        .with_context(|| format!("{variable} is no URL"))?;
        ensure!(matches!(url.scheme(), "http" | "https"), "{variable} must start with https:// or http://");
        let has_user = !url.username().is_empty() || url.password().is_some();
        ensure!(!has_user, "{variable} holds a user or a password; set {} instead", self.key_variable());
        let base = url.path().trim_end_matches('/').trim_end_matches("/chat/completions");
        let version = if is_ollama && !base.ends_with("/v1") { "/v1" } else { "" };
        url.set_path(&format!("{base}{version}/chat/completions"));
        Ok(url)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_never_leaves_the_machine_in_the_clear() {
        let access = |address: &str| {
            let variables = Variables::with_text(&format!("CUSTOM_BASE_URL={address}\nCUSTOM_API_KEY=key"));
            Provider::named(Some("custom")).unwrap().access(&variables).map(|(_, key)| key).map_err(|it| it.to_string())
        };
        assert_eq!(access("https://box.invalid"), Ok(Some("key".to_owned())));
        assert!(access("http://box.invalid").unwrap_err().contains("must start with https://"));
        assert!(access("https://me:secret@box.invalid").unwrap_err().contains("holds a user or a password"));
    }

    #[test]
    fn an_address_is_taken_in_each_form_that_its_provider_documents() {
        for (name, address, wanted) in [
            ("ollama", "localhost", "http://localhost:11434/v1"),
            ("ollama", "[::1]", "http://[::1]:11434/v1"),
            ("ollama", "box:80", "http://box/v1"),
            ("ollama", "https://box/v1/", "https://box/v1"),
            ("custom", "https://box/api/chat/completions", "https://box/api"),
        ] {
            let url = Provider::named(Some(name)).unwrap().url(address).unwrap();
            assert_eq!(url.as_str(), format!("{wanted}/chat/completions"));
        }
    }
}
