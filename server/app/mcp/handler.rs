//! What the server offers: tools, prompts and resources.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rmcp::model::*;
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use tokio::sync::Semaphore;
use utf_ops::catalogue::{self, Caller, Catalogue};
use utf_ops::guidance::{self, PROMPTS};
use utf_ops::{Effect, Progress, Silent};

/// How many items of a list an agent gets unless it asks for more.
const USUAL_LIMIT: usize = 25;
/// Each call may hold a whole project in memory.
const MOST_CALLS_AT_ONCE: usize = 8;

const CONTRACT: &str = "utf://contract";
const REPORT: &str = "utf://report/latest";

#[derive(Clone)]
pub(super) struct Server {
    pub catalogue: Arc<Catalogue>,
    working_dir: PathBuf,
    pub project_dir: Option<PathBuf>,
    pub allowed: Option<Arc<[PathBuf]>>,
    /// The user sits at this machine, and would see a browser open.
    pub is_local: bool,
    pub is_for_program: bool,
    pub turns: Arc<Semaphore>,
}

impl Server {
    pub fn new(catalogue: Catalogue, working_dir: PathBuf, project_dir: Option<&Path>) -> Self {
        Self {
            catalogue: Arc::new(catalogue),
            working_dir,
            project_dir: project_dir.map(Path::to_owned),
            allowed: None,
            is_local: false,
            is_for_program: false,
            turns: Arc::new(Semaphore::new(MOST_CALLS_AT_ONCE)),
        }
    }

    pub fn caller<'a>(&'a self, progress: &'a dyn Progress) -> Caller<'a> {
        Caller {
            working_dir: &self.working_dir,
            project_dir: self.project_dir.as_deref(),
            allowed: self.allowed.as_deref(),
            limit: (!self.is_for_program).then_some(USUAL_LIMIT),
            progress,
        }
    }
}

fn described(tool: &catalogue::Tool) -> Tool {
    let may_do_anything = matches!(tool.effect, Effect::Execute | Effect::Request);
    let annotations = ToolAnnotations::new()
        .read_only(tool.effect == Effect::Read)
        .destructive(may_do_anything)
        .open_world(may_do_anything || tool.effect == Effect::Network);
    Tool::new(tool.name, tool.description, tool.input_schema())
        .with_raw_output_schema(Arc::new(tool.output_schema()))
        .with_annotations(annotations)
}

type Answer<T> = Result<T, ErrorData>;
type Request = RequestContext<RoleServer>;
type Cursor = Option<PaginatedRequestParams>;

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_prompts().enable_resources().enable_tools().build())
            .with_server_info(Implementation::new("utf", env!("CARGO_PKG_VERSION")))
            .with_instructions(guidance::INSTRUCTIONS)
    }

    async fn list_tools(&self, _: Cursor, _: Request) -> Answer<ListToolsResult> {
        Ok(ListToolsResult::with_all_items(self.catalogue.tools.iter().map(described).collect()))
    }

    async fn call_tool(&self, call: CallToolRequestParams, request: Request) -> Answer<CallToolResponse> {
        self.catalogue.tool(&call.name).map_err(|error| ErrorData::invalid_params(error.to_string(), None))?;
        Ok(self.clone().call(call, request).await.into())
    }

    async fn list_prompts(&self, _: Cursor, _: Request) -> Answer<ListPromptsResult> {
        let target =
            PromptArgument::new("target").with_description("Files or requirements to keep to").with_required(false);
        let prompt =
            |prompt: &guidance::Prompt| Prompt::new(prompt.name, Some(prompt.description), Some(vec![target.clone()]));
        Ok(ListPromptsResult::with_all_items(PROMPTS.iter().map(prompt).collect()))
    }

    async fn get_prompt(&self, asked: GetPromptRequestParams, _: Request) -> Answer<GetPromptResponse> {
        let unknown = || ErrorData::invalid_params(format!("there is no prompt `{}`", asked.name), None);
        let prompt = PROMPTS.iter().find(|prompt| prompt.name == asked.name).ok_or_else(unknown)?;
        let target = asked.arguments.as_ref().and_then(|arguments| arguments.get("target")?.as_str());
        let scope = target.filter(|target| !target.is_empty()).map(|target| format!("\nKeep to: {target}\n"));
        let message = PromptMessage::new_text(Role::User, prompt.text.to_owned() + &scope.unwrap_or_default());
        Ok(GetPromptResult::new(vec![message]).with_description(prompt.description).into())
    }

    async fn list_resources(&self, _: Cursor, _: Request) -> Answer<ListResourcesResult> {
        Ok(ListResourcesResult::with_all_items(vec![
            Resource::new(CONTRACT, "contract")
                .with_description("The eight sections and how they are scored")
                .with_mime_type("text/markdown"),
            Resource::new(REPORT, "latest-report")
                .with_description("The latest JSON report, with its lists cut short")
                .with_mime_type("application/json"),
        ]))
    }

    async fn read_resource(&self, asked: ReadResourceRequestParams, _: Request) -> Answer<ReadResourceResponse> {
        let missing = |message: String| ErrorData::resource_not_found(message, None);
        let (text, kind) = match asked.uri.as_str() {
            CONTRACT => (guidance::CONTRACT.to_owned(), "text/markdown"),
            REPORT => {
                let server = self.clone();
                let read = move || guidance::latest_report(&server.caller(&Silent).context(None)?, USUAL_LIMIT);
                let report = tokio::task::spawn_blocking(read).await.unwrap_or_else(|panic| Err(panic.into()));
                (report.map_err(|error| missing(format!("{error:#}")))?.to_string(), "application/json")
            }
            other => return Err(missing(format!("there is no resource {other}"))),
        };
        Ok(ReadResourceResult::new(vec![ResourceContents::text(text, asked.uri).with_mime_type(kind)]).into())
    }
}
