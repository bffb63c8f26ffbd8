//! The tools as a client is told of them.

use std::sync::LazyLock;

use rmcp::model::Tool;

pub static TOOLS: LazyLock<Vec<Tool>> = LazyLock::new(|| {
    serde_json::from_str(include_str!("tools.json")).expect("the tests list the tools")
});

/// What an argument is for, and so what would fit.
pub fn describe(tool: &str, argument: &str) -> &'static str {
    let tool = TOOLS.iter().find(|it| it.name == tool);
    let properties = tool.and_then(|tool| tool.input_schema.get("properties"));
    let description = properties.and_then(|all| all[argument]["description"].as_str());
    description.unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use serde_json::json;

    use super::super::actions::{USAGES, Usage};
    use super::TOOLS;

    #[test]
    fn the_schemas_list_the_actions_and_arguments_that_there_are() {
        for tool in TOOLS.iter() {
            let usages = || USAGES.iter().filter(|usage| usage.tool == tool.name);
            let properties = tool.input_schema["properties"].as_object().unwrap();
            let names: Vec<_> = usages().map(Usage::name).collect();
            assert_eq!(properties["action"]["enum"], json!(names));

            let taken = usages()
                .flat_map(Usage::arguments)
                .chain(["action", "runId"]);
            let listed = properties.keys().map(String::as_str);
            assert_eq!(taken.collect::<BTreeSet<_>>(), listed.collect());
        }
    }
}
