//! Feeds messages to the service in the order that they arrive. `tower_lsp_server::Server` is not used: it stops at
//! the first bad frame, catches no panic and passes each message between more threads.

use std::panic::AssertUnwindSafe;
use std::sync::{Arc, mpsc};
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};

use futures_util::{FutureExt, SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::runtime::Handle;
use tower_lsp_server::jsonrpc::{Error, ErrorCode, Id, Request, Response};
use tower_lsp_server::{ClientSocket, LanguageServer, LspService};
use tower_service::Service;

use super::framing::Frames;
use super::output::Output;

/// How long answers under way may take once the input has ended.
const GRACE: Duration = Duration::from_secs(1);

pub struct Transport<'a> {
    pub output: Arc<Output>,
    pub foreground: Handle,
    pub background: Handle,
    /// The service can drop a cancelled request only at an `await`. This makes running analysis reach one.
    pub interrupt: &'a dyn Fn(),
}

impl Transport<'_> {
    /// Returns at `exit` or the end of the input.
    pub fn serve<S: LanguageServer>(&self, mut service: LspService<S>, socket: ClientSocket) {
        let (mut requests, mut responses) = socket.split();
        let output = self.output.clone();
        self.background.spawn(async move {
            while let Some(request) = requests.next().await {
                // The service writes `"params": null` for a request that has none, which JSON-RPC forbids.
                match request.params() {
                    Some(Value::Null) => {
                        output.send(&json!({"jsonrpc": "2.0", "id": request.id(), "method": request.method()}));
                    }
                    _ => output.send(&request),
                }
            }
        });

        let (unanswered, all_answered) = mpsc::channel();
        for frame in Frames::new(std::io::stdin().lock()) {
            match frame.map_err(|error| Response::from_error(Id::Null, error)).and_then(|json| self.decode(json)) {
                Ok(Message::Request(request)) if request.method() == "exit" => break,
                Ok(Message::Request(request)) => self.dispatch(&mut service, request, &unanswered),
                Ok(Message::Response(response)) => drop(responses.send(response).now_or_never()),
                Err(refusal) => {
                    tracing::warn!("bad frame: {refusal:?}");
                    self.answer(&self.foreground, async { Some(refusal) }, &unanswered);
                }
            }
        }
        // Queued last, so that findings being pushed are waited for too.
        self.foreground.spawn(async move { drop(unanswered) });
        _ = all_answered.recv_timeout(GRACE);
    }

    fn decode(&self, mut json: Value) -> Result<Message, Response> {
        self.output.loose_uris.escape(&mut json);
        let id = json.get("id").and_then(|id| serde_json::from_value(id.clone()).ok()).unwrap_or(Id::Null);
        let message = if json.get("method").is_some() {
            serde_json::from_value(json).map(Message::Request)
        } else {
            serde_json::from_value(json).map(Message::Response)
        };
        message.map_err(|error| {
            let message = format!("not a JSON-RPC message: {error}").into();
            Response::from_error(id, Error { code: ErrorCode::InvalidRequest, message, data: None })
        })
    }

    /// Runs the handler here up to its first `await`, so that an edit is applied before the next message is read.
    fn dispatch<S: LanguageServer>(&self, service: &mut LspService<S>, request: Request, unanswered: &Unanswered) {
        let method = request.method().to_owned();
        let mut handler = Box::pin(call(service, request));
        match handler.poll_unpin(&mut Context::from_waker(Waker::noop())) {
            // Nothing else may be written before this one.
            Poll::Ready(Some(response)) if method == "initialize" => self.output.send(&response),
            Poll::Ready(Some(response)) => self.answer(&self.foreground, async { Some(response) }, unanswered),
            Poll::Ready(None) if method == "$/cancelRequest" => (self.interrupt)(),
            Poll::Ready(None) => {}
            Poll::Pending if method == "workspace/diagnostic" => self.answer(&self.background, handler, unanswered),
            Poll::Pending => self.answer(&self.foreground, handler, unanswered),
        }
    }

    fn answer(
        &self,
        thread: &Handle,
        handler: impl Future<Output = Option<Response>> + Send + 'static,
        unanswered: &Unanswered,
    ) {
        let (output, unanswered) = (self.output.clone(), unanswered.clone());
        thread.spawn(async move {
            if let Some(response) = handler.await {
                output.send(&response);
            }
            drop(unanswered);
        });
    }
}

/// Carries nothing: its channel closes when the last holder is done.
type Unanswered = mpsc::Sender<()>;

enum Message {
    Request(Request),
    Response(Response),
}

/// Routes one message. A panic in its handler becomes the error reply to that message alone.
fn call<S: LanguageServer>(
    service: &mut LspService<S>,
    request: Request,
) -> impl Future<Output = Option<Response>> + Send + use<S> {
    let (id, method, start) = (request.id().cloned(), request.method().to_owned(), Instant::now());
    AssertUnwindSafe(service.call(request)).catch_unwind().map(move |outcome| {
        tracing::debug!("{method} took {:?}", start.elapsed());
        let error = match outcome {
            Ok(Ok(Some(response))) => return Some(response),
            // The service drops unknown `$/` requests, which the protocol wants refused.
            Ok(_) => Error::method_not_found(),
            Err(_) => {
                let message = format!("scenelens failed on {method}; its log has the cause").into();
                Error { code: ErrorCode::InternalError, message, data: None }
            }
        };
        id.map(|id| Response::from_error(id, error))
    })
}

#[cfg(test)]
mod tests {
    use tower_lsp_server::jsonrpc::Result;
    use tower_lsp_server::ls_types::{
        InitializeParams, InitializeResult, WorkspaceSymbolParams, WorkspaceSymbolResponse,
    };

    use super::*;

    struct Faulty;

    impl LanguageServer for Faulty {
        async fn initialize(&self, _: InitializeParams) -> Result<InitializeResult> {
            Ok(InitializeResult::default())
        }

        async fn symbol(&self, _: WorkspaceSymbolParams) -> Result<Option<WorkspaceSymbolResponse>> {
            panic!("a bug")
        }

        async fn shutdown(&self) -> Result<()> {
            Ok(())
        }
    }

    #[test]
    fn a_panic_costs_one_request() {
        let (mut service, _socket) = LspService::new(|_| Faulty);
        let mut ask = |id: i64, method: &'static str, params: Value| {
            let request = Request::build(method).id(id).params(params).finish();
            let response = call(&mut service, request).now_or_never().unwrap().unwrap();
            assert_eq!(response.id(), &Id::Number(id));
            response.error().map(|error| error.code)
        };
        assert_eq!(ask(1, "initialize", json!({"capabilities": {}})), None);
        assert_eq!(ask(2, "workspace/symbol", json!({"query": ""})), Some(ErrorCode::InternalError));
        assert_eq!(ask(3, "shutdown", Value::Null), None);
    }
}
