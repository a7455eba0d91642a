//! The HTTP+SSE transport of protocol version 2024-11-05, which rmcp no longer has. A client holds a stream open, is
//! told on it where to post its messages, and gets the answers on it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::extract::{Query, State};
use axum::http::StatusCode;
use axum::response::sse::{Event, KeepAlive};
use axum::response::{IntoResponse, Response, Sse};
use axum::routing::{get, post};
use axum::{Json, Router};
use futures::channel::mpsc::{Sender, channel};
use futures::{SinkExt, StreamExt, stream};
use rmcp::ServiceExt;
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use serde::Deserialize;
use uuid::Uuid;

use super::handler::Server;

const MOST_SESSIONS: usize = 256;
const QUEUE_LENGTH: usize = 16;

struct Sessions {
    server: Server,
    inboxes: Mutex<HashMap<String, Sender<ClientJsonRpcMessage>>>,
}

impl Sessions {
    fn inboxes(&self) -> MutexGuard<'_, HashMap<String, Sender<ClientJsonRpcMessage>>> {
        self.inboxes.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Lives as long as its stream. Without its inbox, the session's service ends.
struct Session(Arc<Sessions>, String);

impl Drop for Session {
    fn drop(&mut self) {
        self.0.inboxes().remove(&self.1);
    }
}

#[derive(Deserialize)]
struct Address {
    session_id: String,
}

pub(super) fn routes(server: Server) -> Router {
    let sessions = Arc::new(Sessions { server, inboxes: Mutex::default() });
    Router::new().route("/sse", get(open)).route("/messages/", post(deliver)).with_state(sessions)
}

async fn open(State(sessions): State<Arc<Sessions>>) -> Response {
    if sessions.inboxes().len() >= MOST_SESSIONS {
        return (StatusCode::SERVICE_UNAVAILABLE, format!("{MOST_SESSIONS} sessions are open already."))
            .into_response();
    }
    let ((inbox, received), (outbox, answers)) = (channel(QUEUE_LENGTH), channel::<ServerJsonRpcMessage>(QUEUE_LENGTH));
    let session = Session(sessions.clone(), Uuid::new_v4().simple().to_string());
    sessions.inboxes().insert(session.1.clone(), inbox);
    tokio::spawn(async move { sessions.server.clone().serve((outbox, received)).await.ok()?.waiting().await.ok() });

    let endpoint = Event::default().event("endpoint").data(format!("/messages/?session_id={}", session.1));
    let messages = answers.map(move |answer| {
        let _held = &session;
        Event::default().event("message").json_data(answer)
    });
    Sse::new(stream::iter([Ok(endpoint)]).chain(messages)).keep_alive(KeepAlive::default()).into_response()
}

async fn deliver(
    State(sessions): State<Arc<Sessions>>,
    Query(Address { session_id }): Query<Address>,
    Json(message): Json<ClientJsonRpcMessage>,
) -> (StatusCode, &'static str) {
    let inbox = sessions.inboxes().get(&session_id).cloned();
    match async { inbox?.send(message).await.ok() }.await {
        Some(()) => (StatusCode::ACCEPTED, "Accepted"),
        None => (StatusCode::NOT_FOUND, "There is no such session. Open /sse again."),
    }
}
