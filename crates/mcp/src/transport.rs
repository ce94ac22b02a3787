//! Standard input and output, with an allowance for one habit of clients.

use std::io;

use rmcp::RoleServer;
use rmcp::model::{
    CallToolRequest, ClientJsonRpcMessage, ClientRequest, CustomRequest, ServerJsonRpcMessage,
};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use tokio::io::{Stdin, Stdout};

/// Reads `"arguments": null`, which is how Go writes an empty map, as no arguments.
pub(crate) struct Stdio(AsyncRwTransport<RoleServer, Stdin, Stdout>);

impl Stdio {
    pub fn new() -> Self {
        Self(AsyncRwTransport::new(tokio::io::stdin(), tokio::io::stdout()))
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.0.send(message)
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        let mut message = self.0.receive().await?;
        if let ClientJsonRpcMessage::Request(envelope) = &mut message
            && let ClientRequest::CustomRequest(unparsed) = &envelope.request
            && let Some(call) = as_tool_call(unparsed)
        {
            envelope.request = ClientRequest::CallToolRequest(call);
        }
        Some(message)
    }

    async fn close(&mut self) -> io::Result<()> {
        self.0.close().await
    }
}

fn as_tool_call(request: &CustomRequest) -> Option<CallToolRequest> {
    let mut json = serde_json::to_value(request).ok()?;
    json.get_mut("params")?.as_object_mut()?.retain(|_, value| !value.is_null());
    serde_json::from_value(json).ok()
}
