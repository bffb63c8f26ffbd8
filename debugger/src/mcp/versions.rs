//! The versions of the protocol that the server speaks.

use rmcp::model::{ClientJsonRpcMessage, ClientRequest, ProtocolVersion};

/// The one version that requires batches, which the SDK does not read.
const WITH_BATCHES: ProtocolVersion = ProtocolVersion::V_2025_03_26;

pub fn supported() -> Vec<ProtocolVersion> {
    let known = ProtocolVersion::KNOWN_VERSIONS.iter();
    known.filter(|&it| *it != WITH_BATCHES).cloned().collect()
}

/// A client that asks for that version is offered the one before. The SDK would offer its latest,
/// which such a client is too old to know.
pub fn avoid_batches(mut message: ClientJsonRpcMessage) -> ClientJsonRpcMessage {
    if let ClientJsonRpcMessage::Request(envelope) = &mut message
        && let ClientRequest::InitializeRequest(request) = &mut envelope.request
        && request.params.protocol_version == WITH_BATCHES
    {
        request.params.protocol_version = ProtocolVersion::V_2024_11_05;
    }
    message
}
