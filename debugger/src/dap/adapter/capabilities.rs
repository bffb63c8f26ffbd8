//! What the adapter tells a client that it can do.

use crate::dap::payload::{ALL, Capabilities, ExceptionFilter, UNCAUGHT};

/// `supportTerminateDebuggee` follows with an `attach`, since a launched program cannot outlive its
/// adapter.
pub fn all() -> Capabilities {
    let yes = Some(true);
    Capabilities {
        plain: dap::types::Capabilities {
            completion_trigger_characters: Some(vec![".".to_owned(), ":".to_owned()]),
            supports_breakpoint_locations_request: yes,
            supports_cancel_request: yes,
            supports_clipboard_context: yes,
            supports_completions_request: yes,
            supports_conditional_breakpoints: yes,
            supports_configuration_done_request: yes,
            supports_data_breakpoints: yes,
            supports_delayed_stack_trace_loading: yes,
            supports_evaluate_for_hovers: yes,
            supports_exception_info_request: yes,
            supports_function_breakpoints: yes,
            supports_hit_conditional_breakpoints: yes,
            supports_loaded_sources_request: yes,
            supports_log_points: yes,
            supports_restart_request: yes,
            supports_set_expression: yes,
            supports_set_variable: yes,
            supports_step_back: yes,
            supports_terminate_request: yes,
            ..Default::default()
        },
        exception_breakpoint_filters: vec![
            ExceptionFilter {
                filter: UNCAUGHT,
                label: "Uncaught errors",
                description: "Stop where an error is raised that nothing will catch",
                default: true,
            },
            ExceptionFilter {
                filter: ALL,
                label: "All errors",
                description: "Also stop at errors that pcall, xpcall or coroutine.resume will catch",
                default: false,
            },
        ],
    }
}
