//! Standard input and output, with allowances for two habits of clients.

use std::collections::HashSet;
use std::{future, io};

use rmcp::RoleServer;
use rmcp::model::{
    CallToolRequest, ClientJsonRpcMessage, ClientNotification, ClientRequest, CustomRequest,
    RequestId, ServerJsonRpcMessage,
};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use tokio::io::{Stdin, Stdout};

/// Reads `"arguments": null`, which is how Go writes an empty map, as no arguments, and answers
/// every call of a client that closes its output before it reads.
pub(crate) struct Stdio {
    lines: AsyncRwTransport<RoleServer, Stdin, Stdout>,
    open_calls: HashSet<RequestId>,
    input_ended: bool,
}

impl Stdio {
    pub fn new() -> Self {
        let lines = AsyncRwTransport::new(tokio::io::stdin(), tokio::io::stdout());
        Self { lines, open_calls: HashSet::new(), input_ended: false }
    }

    fn note_incoming(&mut self, message: &mut ClientJsonRpcMessage) {
        match message {
            ClientJsonRpcMessage::Request(envelope) => {
                if let ClientRequest::CustomRequest(unparsed) = &envelope.request
                    && let Some(call) = as_tool_call(unparsed)
                {
                    envelope.request = ClientRequest::CallToolRequest(call);
                }
                if matches!(envelope.request, ClientRequest::CallToolRequest(_)) {
                    self.open_calls.insert(envelope.id.clone());
                }
            }
            ClientJsonRpcMessage::Notification(envelope) => {
                if let ClientNotification::CancelledNotification(cancel) = &envelope.notification {
                    self.close_call(cancel.params.request_id.as_ref());
                }
            }
            _ => {}
        }
    }

    fn close_call(&mut self, call: Option<&RequestId>) {
        if let Some(call) = call {
            self.open_calls.remove(call);
        }
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.close_call(match &message {
            ServerJsonRpcMessage::Response(response) => Some(&response.id),
            ServerJsonRpcMessage::Error(error) => error.id.as_ref(),
            _ => None,
        });
        self.lines.send(message)
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        if !self.input_ended
            && let Some(mut message) = self.lines.receive().await
        {
            self.note_incoming(&mut message);
            return Some(message);
        }
        self.input_ended = true;
        // rmcp gives open calls only seconds once input ends. It asks again after each `send`.
        if self.open_calls.is_empty() { None } else { future::pending().await }
    }

    async fn close(&mut self) -> io::Result<()> {
        self.lines.close().await
    }
}

fn as_tool_call(request: &CustomRequest) -> Option<CallToolRequest> {
    let mut json = serde_json::to_value(request).ok()?;
    json.get_mut("params")?.as_object_mut()?.retain(|_, value| !value.is_null());
    serde_json::from_value(json).ok()
}
