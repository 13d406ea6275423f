//! Keeps the committed OpenAPI document equal to the handlers' own annotations.

use std::{env, fs};

use serde_json::{Value, json};
use utoipa::OpenApi;

use crate::model::ErrorBody;
use crate::server::{info, inspect, results, session, transfers};

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src/server/openapi/openapi.json");

#[derive(OpenApi)]
#[openapi(components(schemas(ErrorBody)))]
struct Doc;

/// `features` are the parts that the core does not know.
pub fn assert_committed_openapi(features: Vec<utoipa::openapi::OpenApi>) {
    let wanted = format!("{:#}\n", document(features));
    if env::var_os("UPDATE_TYPES").is_some() {
        fs::write(FILE, &wanted).unwrap();
    }
    assert!(
        fs::read_to_string(FILE).unwrap() == wanted,
        "{FILE} is stale: run UPDATE_TYPES=1 cargo test --lib committed"
    );
}

fn document(features: Vec<utoipa::openapi::OpenApi>) -> Value {
    let mut merged = Doc::openapi();
    let areas = [
        info::Doc::openapi(),
        transfers::Doc::openapi(),
        session::Doc::openapi(),
        results::Doc::openapi(),
        inspect::Doc::openapi(),
    ];
    for area in areas.into_iter().chain(features) {
        merged.merge(area);
    }
    let mut document = json!(merged);
    let itself = json!({"200": {"description": "OpenAPI 3.1", "content": {"application/json": {}}}});
    document["paths"]["/api/v1/openapi.json"]["get"] =
        json!({"summary": "This document", "operationId": "openapi", "responses": itself});
    document["components"]["securitySchemes"] = json!({"token": {"type": "http", "scheme": "bearer"}});
    document["security"] = json!([{}, {"token": []}]);

    let refusal = json!({
        "description": "An error. 429 and 503 come with Retry-After.",
        "content": {"application/json": {"schema": {"$ref": "#/components/schemas/ErrorBody"}}},
    });
    let paths = document["paths"].as_object_mut().into_iter().flat_map(|paths| paths.values_mut());
    let operations = paths.filter_map(Value::as_object_mut).flat_map(|path| path.values_mut());
    for operation in operations.filter_map(Value::as_object_mut) {
        // The tags would be the names of our modules.
        operation.remove("tags");
        // No body counts as `{}`, or as an upload of no bytes.
        if let Some(body) = operation.get_mut("requestBody") {
            body["required"] = false.into();
        }
        operation.entry("responses").or_insert(json!({}))["default"] = refusal.clone();
    }
    add_bounds(&mut document);
    document["components"]["schemas"]["NewTest"]["not"] = json!({"anyOf": [
        {"required": ["kind"], "properties": {"kind": {"const": "unknown"}}},
        {"required": ["kind", "only"], "properties": {"kind": {"const": "both"}, "only": {"type": "string"}}},
        {"required": ["shaping", "only"], "properties": {"shaping": {"type": "object"}, "only": {"type": "string"}}},
        {
            "required": ["shaping", "kind"],
            "properties": {"shaping": {"type": "object"}, "kind": {"not": {"enum": ["full", "long", "both"]}}},
        },
    ]});
    let counts = ["computer", "test", "router"].map(|field| ("TrafficSamples", field));
    for (schema, field) in counts.into_iter().chain([("Packets", "losses")]) {
        let triple = &mut document["components"]["schemas"][schema]["properties"][field]["items"];
        triple["minItems"] = 3.into();
        triple["maxItems"] = 3.into();
    }
    document
}

/// Says what utoipa does not: that every list of lists of numbers is a series of pairs, and the range
/// of an unsigned integer, to which it gives the format of a signed one.
fn add_bounds(value: &mut Value) {
    if matches!(value["items"]["items"]["type"].as_str(), Some("number" | "integer")) {
        value["items"]["minItems"] = 2.into();
        value["items"]["maxItems"] = 2.into();
    }
    let most = [("int32", u32::MAX.into()), ("int64", u64::MAX)].into_iter().find(|(name, _)| value["format"] == *name);
    let most = most.filter(|_| value["minimum"] == 0);
    match value {
        Value::Object(fields) => {
            if let Some((_, most)) = most {
                fields.remove("format");
                fields.entry("maximum").or_insert(most.into());
            }
            fields.values_mut().for_each(add_bounds);
        }
        Value::Array(items) => items.iter_mut().for_each(add_bounds),
        _ => {}
    }
}
