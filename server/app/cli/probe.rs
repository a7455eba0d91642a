use std::path::PathBuf;

use anyhow::{Context as _, Result};
use clap::{Args, Subcommand};
use serde_json::{Map, Value};
use utf_ops::Exit;
use utf_ops::probe::{Forget, ProbeApi, ProbeDom, Spec};
use utf_ops::text_file::TextFile;

use super::{OutputArgs, PagingArgs, Terminal};

#[derive(Subcommand)]
pub enum ProbeCommand {
    /// Send a request, or the steps of a scenario, and check each answer
    Api(Box<ApiArgs>),
    /// Load a page in an installed Chromium or Chrome, and go through a checklist
    Dom(DomArgs),
    /// Write a scenario as a pytest or Playwright test with a contract
    Export {
        scenario: PathBuf,
        /// A .py file for pytest, or a .ts or .js file for Playwright
        test: PathBuf,
        /// Overwrite a file that exists
        #[arg(long)]
        force: bool,
        #[command(flatten)]
        output: OutputArgs,
    },
    /// Drop the evidence that a probe recorded
    Forget {
        /// As `utf trace` shows it
        name: String,
        #[command(flatten)]
        output: OutputArgs,
    },
}

#[derive(Args)]
pub struct ApiArgs {
    /// The endpoint. With --scenario, the base URL in place of the file's
    #[arg(required_unless_present = "scenario")]
    url: Option<String>,
    /// A YAML file of steps
    #[arg(long, value_name = "FILE")]
    scenario: Option<PathBuf>,
    /// [default: GET]
    #[arg(long, short = 'X')]
    method: Option<String>,
    #[arg(long = "header", short = 'H', value_name = "NAME: VALUE")]
    headers: Vec<String>,
    /// JSON or text, or @FILE
    #[arg(long, short = 'd')]
    body: Option<String>,
    /// [default: 200]
    #[arg(long, visible_alias = "status", value_name = "CODE")]
    expected_status: Option<u16>,
    /// [default: JSON]
    #[arg(long, value_name = "TYPE")]
    expected_content_type: Option<String>,
    /// Such as {"items.*.id": "int"}, or a JSON Schema, or @FILE
    #[arg(long, visible_alias = "schema", value_name = "JSON")]
    expected_schema: Option<String>,
    /// Such as '$.items[*].price > 0' or 'header.etag exists'
    #[arg(long = "assert", value_name = "RULE")]
    assertions: Vec<String>,
    /// Fail if the answer takes longer
    #[arg(long, value_name = "MILLISECONDS")]
    max_ms: Option<f64>,
    /// Layer 4: also send broken variations of the request. They may change the service's data
    #[arg(long)]
    stress: bool,
    /// The limits of fields for layer 4, such as {"age": [18, 65]}, or @FILE
    #[arg(long, value_name = "JSON", requires = "stress")]
    ranges: Option<String>,
    /// A header, cookie or query parameter that is a credential, though its name does not say so
    #[arg(long = "credential", value_name = "NAME")]
    credentials: Vec<String>,
    /// The name of its evidence [default: from the request]
    #[arg(long)]
    name: Option<String>,
    /// Give and record whole bodies
    #[arg(long)]
    store_bodies: bool,
    #[command(flatten)]
    shared: SharedArgs,
}

#[derive(Args)]
pub struct DomArgs {
    url: String,
    /// Write a picture of the page
    #[arg(long, value_name = "FILE.png")]
    screenshot: Option<PathBuf>,
    /// Overwrite a screenshot that exists
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    shared: SharedArgs,
}

#[derive(Args)]
struct SharedArgs {
    /// Record the result as evidence for this requirement
    #[arg(long = "requirement", value_name = "ID", value_delimiter = ',')]
    requirements: Vec<String>,
    /// [default: 10 for a request, 30 for a page]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<f64>,
    #[command(flatten)]
    paging: PagingArgs,
    #[command(flatten)]
    output: OutputArgs,
}

impl ProbeCommand {
    pub fn run(self, terminal: &Terminal) -> Result<Exit> {
        match self {
            Self::Api(arguments) => arguments.run(terminal),
            Self::Dom(DomArgs { url, screenshot, force, shared }) => {
                let SharedArgs { requirements, timeout: timeout_seconds, paging, output } = shared;
                output.show(
                    ProbeDom { url, screenshot, force, requirements, timeout_seconds, paging: paging.into() },
                    terminal,
                )
            }
            Self::Export { scenario, test, force, output } => output.show(
                ProbeApi { scenario: Some(scenario), export_path: Some(test), force, ..ProbeApi::default() },
                terminal,
            ),
            Self::Forget { name, output } => output.show(Forget { name }, terminal),
        }
    }
}

impl ApiArgs {
    fn run(self, terminal: &Terminal) -> Result<Exit> {
        let header = |given: &String| {
            let (name, value) = given.split_once(':').context("a --header is written as 'Name: value'")?;
            Ok((name.to_owned(), Value::from(value)))
        };
        let spec = Spec {
            endpoint_url: self.url.unwrap_or_default(),
            method: self.method,
            headers: self.headers.iter().map(header).collect::<Result<_>>()?,
            body: self.body.map(text_or_file).transpose()?.map(Value::from),
            expected_status: self.expected_status,
            expected_content_type: self.expected_content_type,
            expected_schema: object(self.expected_schema).context("--expected-schema")?,
            assertions: self.assertions,
            max_ms: self.max_ms,
            stress: self.stress,
            ranges: object(self.ranges).context("--ranges")?,
            credentials: self.credentials,
            timeout_seconds: self.shared.timeout,
        };
        let probe = ProbeApi {
            spec,
            requirements: self.shared.requirements,
            name: self.name,
            store_bodies: self.store_bodies,
            scenario: self.scenario,
            paging: self.shared.paging.into(),
            ..ProbeApi::default()
        };
        self.shared.output.show(probe, terminal)
    }
}

fn text_or_file(given: String) -> Result<String> {
    let Some(path) = given.strip_prefix('@') else { return Ok(given) };
    Ok(TextFile::read(path.as_ref()).with_context(|| format!("cannot read {path}"))?.text)
}

fn object(given: Option<String>) -> Result<Map<String, Value>> {
    given.map_or_else(
        || Ok(Map::new()),
        |given| serde_json::from_str(&text_or_file(given)?).context("not a JSON object"),
    )
}
