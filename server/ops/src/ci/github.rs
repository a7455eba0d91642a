//! The two calls of GitHub's REST API that list a run's artifacts and download one.

use std::fs::File;
use std::io::{Read, Seek, Write};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context as _, Result, anyhow, bail, ensure};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use ureq::http::HeaderValue;
use url::Url;

use crate::Context;
use crate::http::{client_for, is_loopback};
use crate::style::printable;

type Response = ureq::http::Response<ureq::Body>;

const MOST_ARCHIVE_BYTES: u64 = 100 << 20;
const MOST_REDIRECTS: usize = 5;
const MOST_PAGES: usize = 100;
const TIME_LIMIT: Duration = Duration::from_secs(300);
/// A rate limit that lifts sooner is waited for, once.
const LONGEST_WAIT: u64 = 5;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Artifact {
    pub id: u64,
    pub name: String,
    pub size_in_bytes: u64,
    pub created_at: Option<String>,
    pub expires_at: Option<String>,
    pub expired: bool,
    #[serde(default, skip_serializing)]
    #[schemars(skip)]
    digest: Option<String>,
}

/// It holds the token, and so has no `Debug`.
pub struct GitHub<'a> {
    context: &'a Context<'a>,
    /// That of the repository's Actions.
    address: Url,
    repo: &'a str,
    token: Option<String>,
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

fn header<'r>(response: &'r Response, name: &str) -> Option<&'r str> {
    response.headers().get(name)?.to_str().ok()
}

/// What GitHub's own command line is logged in with.
fn token_of_gh(host: &str) -> Option<String> {
    let arguments = ["auth", "token", "--hostname", host.strip_prefix("api.").unwrap_or(host)];
    let output = Command::new("gh").args(arguments).stdin(Stdio::null()).output().ok()?;
    let token = String::from_utf8(output.stdout).ok()?.trim().to_owned();
    (output.status.success() && !token.is_empty()).then_some(token)
}

impl<'a> GitHub<'a> {
    /// The address and the token come from the user's environment alone, and never from a project or a caller.
    pub fn new(repo: &'a str, context: &'a Context<'a>) -> Result<Self> {
        let is_name = |name: &str| {
            name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter))
                && !name.trim_matches('.').is_empty()
        };
        let is_repo = repo.split_once('/').is_some_and(|(owner, name)| is_name(owner) && is_name(name));
        ensure!(is_repo, "`{}` is no repository; write OWNER/NAME", printable(repo));
        let api = variable("GITHUB_API_URL").unwrap_or_else(|| "https://api.github.com".to_owned());
        let address = Url::parse(&format!("{}/repos/{repo}/actions/", api.trim_end_matches('/')));
        let address = address.context("GITHUB_API_URL is no URL")?;
        let is_private = address.scheme() == "https" || (address.scheme() == "http" && is_loopback(&address));
        ensure!(is_private, "GITHUB_API_URL must start with https://, since the token is sent there");
        let of_gh = || token_of_gh(address.host_str().filter(|_| !is_loopback(&address))?);
        let token = variable("GH_TOKEN").or_else(|| variable("GITHUB_TOKEN")).or_else(of_gh);
        Ok(Self { context, address, repo, token })
    }

    pub fn artifacts(&self, run: u64) -> Result<Vec<Artifact>> {
        #[derive(Deserialize)]
        struct Page {
            artifacts: Vec<Artifact>,
        }
        let (mut artifacts, mut url) = (Vec::new(), self.address.join(&format!("runs/{run}/artifacts?per_page=100"))?);
        for _ in 0..MOST_PAGES {
            let mut response = self.get(url, &format!("run {run}"))?;
            let body = response.body_mut().read_to_vec().context("the list of artifacts broke off")?;
            let page: Page =
                serde_json::from_slice(&body).map_err(|_| anyhow!("the answer is no list of artifacts"))?;
            artifacts.extend(page.artifacts);
            let mut links =
                header(&response, "link").unwrap_or_default().split('<').filter_map(|it| it.split_once('>'));
            match links.find(|(_, relation)| relation.contains("rel=\"next\"")) {
                Some((next, _)) => url = self.address.join(next)?,
                None => return Ok(artifacts),
            }
        }
        bail!("run {run} has more than {MOST_PAGES} pages of artifacts")
    }

    /// Gives the ZIP archive, in a file that has no name.
    pub fn download(&self, artifact: &Artifact) -> Result<File> {
        let what = format!("the artifact `{}`", printable(&artifact.name));
        let too_large = || format!("{what} is over the limit of {} MB", MOST_ARCHIVE_BYTES >> 20);
        ensure!(!artifact.expired, "{what} has expired; run the workflow again");
        ensure!(artifact.size_in_bytes <= MOST_ARCHIVE_BYTES, too_large());
        let response = self.get(self.address.join(&format!("artifacts/{}/zip", artifact.id))?, &what)?;
        let mut body = response.into_body().into_reader();
        let mut file = tempfile::tempfile().context("cannot make a temporary file")?;
        let (mut hasher, mut buffer) = (Sha256::new(), vec![0; 1 << 16]);
        loop {
            self.context.stop_if_cancelled()?;
            match body.read(&mut buffer).with_context(|| format!("the download of {what} broke off"))? {
                0 => break,
                count => {
                    hasher.update(&buffer[..count]);
                    file.write_all(&buffer[..count])?;
                }
            }
            ensure!(file.stream_position()? <= MOST_ARCHIVE_BYTES, too_large());
        }
        let digest: String = hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect();
        let promised = artifact.digest.as_deref().and_then(|digest| digest.strip_prefix("sha256:"));
        ensure!(promised.is_none_or(|promised| promised == digest), "{what} came damaged: its SHA-256 is not GitHub's");
        Ok(file)
    }

    /// A download's address is signed, and as secret as the token, so no message holds more of a URL than its host.
    fn get(&self, mut url: Url, what: &str) -> Result<Response> {
        let (mut is_home, mut has_waited) = (true, false);
        for _ in 0..=MOST_REDIRECTS {
            self.context.stop_if_cancelled()?;
            let host = url.host_str().unwrap_or_default().to_owned();
            let is_local = self.address.scheme() == "http" && url.scheme() == "http" && is_loopback(&url);
            ensure!(url.scheme() == "https" || is_local, "refused a redirect to {host} without HTTPS");
            is_home &= url.origin() == self.address.origin();
            let mut request = client_for(&url, TIME_LIMIT).get(url.as_str());
            if is_home {
                request = request
                    .header("Accept", "application/vnd.github+json")
                    .header("X-GitHub-Api-Version", "2022-11-28");
            }
            if let Some(token) = self.token.as_ref().filter(|_| is_home) {
                let value = HeaderValue::from_str(&format!("Bearer {token}"));
                let mut value = value.map_err(|_| anyhow!("the token holds a character that no header may"))?;
                value.set_sensitive(true);
                request = request.header("Authorization", value);
            }
            let response = request.call().map_err(|error| match error {
                ureq::Error::BadUri(_) | ureq::Error::Http(_) => {
                    anyhow!("cannot reach {host}: the address is malformed")
                }
                error => anyhow!("cannot reach {host}: {error}"),
            })?;
            let wait = header(&response, "retry-after").and_then(|seconds| seconds.parse::<u64>().ok());
            match (response.status().as_u16(), header(&response, "location"), wait) {
                (200, ..) => return Ok(response),
                (301 | 302 | 303 | 307 | 308, Some(next), _) => {
                    url = url.join(next).context("a redirect is malformed")?
                }
                (403 | 429, _, Some(seconds)) if seconds <= LONGEST_WAIT && !has_waited => {
                    has_waited = true;
                    std::thread::sleep(Duration::from_secs(seconds));
                }
                (status, ..) if !is_home => {
                    bail!("{host} answered {status} for {what}; a download's link lasts a minute")
                }
                _ => bail!(self.refusal(response, what)),
            }
        }
        bail!("more than {MOST_REDIRECTS} redirects for {what}")
    }

    fn refusal(&self, mut response: Response, what: &str) -> String {
        let body = response.body_mut().with_config().limit(1 << 16).read_to_vec().unwrap_or_default();
        let body: serde_json::Value = serde_json::from_slice(&body).unwrap_or_default();
        let mut said = printable(body["message"].as_str().unwrap_or_default());
        if let Some(token) = &self.token {
            said = said.replace(token, "***");
        }
        let said = utf_runner::shortened(&said, 200);
        let access = match self.token {
            Some(_) => "the token needs read access to the repository's Actions",
            None => "no token was found: set GH_TOKEN or GITHUB_TOKEN, or run `gh auth login`",
        };
        let is_used_up = header(&response, "x-ratelimit-remaining") == Some("0");
        let reset =
            header(&response, "x-ratelimit-reset").and_then(|time| Timestamp::from_second(time.parse().ok()?).ok());
        let limited = "GitHub's rate limit is reached; try again";
        match (response.status().as_u16(), header(&response, "retry-after"), reset.filter(|_| is_used_up)) {
            (403 | 429, Some(seconds), _) => format!("{limited} in {seconds} seconds"),
            (403 | 429, _, Some(reset)) => format!("{limited} after {reset}"),
            (status @ (403 | 429), ..) if status == 429 || said.contains("rate limit") => {
                format!("{limited} in a minute")
            }
            (401, ..) if self.token.is_some() => format!("GitHub refused the token ({said})"),
            (401 | 403, ..) => format!("GitHub refused {what} ({said}); {access}"),
            (404, ..) => format!("GitHub did not find {what} in {}; if the repository is private, {access}", self.repo),
            (410, ..) => format!("{what} has expired; run the workflow again"),
            (status, ..) => format!("GitHub answered {status} for {what} ({said})"),
        }
    }
}
