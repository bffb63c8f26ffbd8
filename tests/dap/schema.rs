//! Holds each message of the adapter's against the protocol's schema, and against snake_case keys.

use std::collections::HashMap;
use std::io::Write;
use std::sync::{Arc, LazyLock, Mutex};

use jsonschema::Validator;
use serde_json::{Value, json};

/// Microsoft's `debugAdapterProtocol.json`, from the file that `DAP_SCHEMA` names.
static SCHEMA: LazyLock<Option<Value>> = LazyLock::new(|| {
    let Some(path) = std::env::var_os("DAP_SCHEMA") else {
        // Written directly, so that the test harness does not hide it.
        let note = "\nDAP_SCHEMA is not set: messages are not checked against the schema\n";
        std::io::stderr().write_all(note.as_bytes()).unwrap();
        return None;
    };
    let text = std::fs::read(path).expect("DAP_SCHEMA names a file");
    Some(serde_json::from_slice(&text).expect("DAP_SCHEMA names a JSON file"))
});

static VALIDATORS: LazyLock<Mutex<HashMap<String, Arc<Validator>>>> = LazyLock::new(Mutex::default);

pub fn check(message: &Value) {
    check_keys(message, message);
    let Some(schema) = &*SCHEMA else { return };
    let name = definition(message);
    let mut validators = VALIDATORS.lock().unwrap_or_else(|lock| lock.into_inner());
    let validator = Arc::clone(validators.entry(name.clone()).or_insert_with(|| {
        let root = json!({
            "allOf": [{"$ref": format!("#/definitions/{name}")}],
            "definitions": schema["definitions"],
        });
        Arc::new(jsonschema::draft4::new(&root).expect("the schema defines this message"))
    }));
    drop(validators);
    if let Err(error) = validator.validate(message) {
        panic!("not a valid {name}: {error}\n{message}");
    }
}

fn definition(message: &Value) -> String {
    let (name, kind) = match message["type"].as_str() {
        Some("response") if message["success"] == false => return "ErrorResponse".to_owned(),
        Some("response") => (&message["command"], "Response"),
        Some("request") => (&message["command"], "Request"),
        _ => (&message["event"], "Event"),
    };
    let (first, rest) = name.as_str().expect("a message has a name").split_at(1);
    format!("{}{rest}{kind}", first.to_uppercase())
}

/// The schema allows unknown keys, so it cannot see a misspelled one.
fn check_keys(value: &Value, message: &Value) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| check_keys(item, message)),
        Value::Object(fields) => {
            for (key, field) in fields.iter().filter(|(key, _)| *key != "env") {
                let is_camel_case = !key.contains('_') || key == "request_seq";
                assert!(is_camel_case, "{key} in {message}");
                assert!(!field.is_null() || key == "dataId", "{key} in {message}");
                check_keys(field, message);
            }
        }
        _ => {}
    }
}

#[test]
#[should_panic(expected = "hit_breakpoint_ids")]
fn a_snake_case_key_is_caught() {
    let body = json!({"reason": "step", "hit_breakpoint_ids": [1]});
    check(&json!({"seq": 1, "type": "event", "event": "stopped", "body": body}));
}
