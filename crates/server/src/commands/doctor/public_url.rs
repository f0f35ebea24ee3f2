//! Asks the public URL for what the console asks first, as a browser there would.

use std::time::Duration;

use anyhow::{Result, anyhow};
use http::header::ORIGIN;
use reqwest::redirect::Policy;
use reqwest::{Client, Response};
use toolyard_api::endpoint::PREFIX;
use toolyard_api::{Capabilities, Problem, ProblemCode};
use toolyard_oauth::is_loopback_host;
use url::Url;

use super::Finding::{self, Fault, Good, Warning};
use crate::cli::ServeOptions;
use crate::web::site::Site;

const PATIENCE: Duration = Duration::from_secs(10);

pub async fn examine(options: &ServeOptions) -> Result<Vec<Finding>> {
    let direct = Site::at(options.listen);
    let Some(site) = &options.public_url else {
        let mut findings = vec![match ask(&direct).await? {
            Ok(response) => judge(&direct, response).await,
            Err(_) => Warning(format!("Nothing answers at {direct}. Start Toolyard.")),
        }];
        if !options.listen.ip().is_loopback() {
            findings.push(Warning(format!(
                "Links name {direct}, and a DNS name is refused. Set --public-url to the address \
                 that browsers use."
            )));
        }
        return Ok(findings);
    };
    let mut findings = vec![match ask(site).await? {
        Ok(response) => judge(site, response).await,
        Err(error) => {
            let advice = match ask(&direct).await? {
                Ok(_) => {
                    format!("{direct} does, so check the name, the proxy and its certificate.")
                }
                Err(_) => format!("Nor does {direct}, so start Toolyard."),
            };
            let cause = anyhow!(error).root_cause().to_string();
            Fault(format!("{site} does not answer: {cause}.\n{advice}"))
        }
    }];
    if !site.is_https() && !is_loopback_host(&site.to_string().parse()?) {
        let text = "Passwords and keys cross the network in the clear. Use an https address.";
        findings.push(Warning(text.into()));
    }
    Ok(findings)
}

async fn ask(site: &Site) -> Result<reqwest::Result<Response>> {
    let url: Url = format!("{site}{PREFIX}/capabilities").parse()?;
    // The operator's outbound proxy is not on a browser's way here.
    let client = Client::builder().no_proxy().redirect(Policy::none()).timeout(PATIENCE).build()?;
    let origin = url.origin().ascii_serialization();
    Ok(client.get(url).header(ORIGIN, origin).send().await)
}

async fn judge(site: &Site, response: Response) -> Finding {
    let status = response.status();
    if status.is_success() {
        if let Ok(Capabilities { version, .. }) = response.json().await
            && !version.is_empty()
        {
            return Good(format!("{site} answers, as Toolyard {version}."));
        }
    } else if let Ok(Problem { code: ProblemCode::ForeignOrigin, .. }) = response.json().await {
        return Fault(format!(
            "The Toolyard at {site} does not expect that address. Start it with this \
             --public-url, and have the proxy pass on the Host header."
        ));
    }
    Fault(format!(
        "{site} answers {status}, and not as Toolyard's API. Check that Toolyard runs with this \
         --public-url, and that a proxy in front passes {}{PREFIX} on to it.",
        site.base_path()
    ))
}
