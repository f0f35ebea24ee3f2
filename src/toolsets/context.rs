//! How much of a model's context a toolset's definitions take.

use toolyard_api::ToolsetTool;

/// The usual rule of thumb for English and JSON.
const BYTES_PER_TOKEN: usize = 4;

texts! {
    ESTIMATE = "The definitions take about {} tokens of context.", "定義はコンテキストを約 {} トークン使用します。";
    UNKNOWN = "Tools not counted, as their server does not list them: {}.", "サーバーから定義を取得していないため、{} 件は含まれていません。";
}

pub fn tokens(tool: &ToolsetTool) -> Option<usize> {
    let description =
        tool.description.as_ref().map_or(tool.description_bytes.unwrap_or(0) as usize, String::len);
    Some((tool.schema_bytes? as usize + description).div_ceil(BYTES_PER_TOKEN))
}

pub fn estimate(tools: &[ToolsetTool]) -> String {
    let known: Vec<_> = tools.iter().filter_map(tokens).collect();
    let estimate = t::ESTIMATE.with(known.iter().sum::<usize>());
    match tools.len() - known.len() {
        0 => estimate,
        unknown => format!("{estimate} {}", t::UNKNOWN.with(unknown)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_description_counts_in_place_of_the_servers() {
        let tool = ToolsetTool {
            schema_bytes: Some(100),
            description_bytes: Some(300),
            ..Default::default()
        };
        let redescribed = ToolsetTool { description: Some("x".repeat(20)), ..tool.clone() };
        let estimate = estimate(&[tool, redescribed, ToolsetTool::default()]);
        assert!(estimate.contains("about 130 tokens") && estimate.ends_with(": 1."), "{estimate}");
    }
}
