//! The manual shows the configuration files that the browser tests run.

#[test]
fn the_deployment_page_shows_the_nginx_files_as_they_are() {
    let page = include_str!("../../../../docs/deployment.md");
    assert!(page.contains(include_str!("../../../../deploy/nginx-proxy.conf")));
    assert!(page.contains(include_str!("../../../../deploy/nginx-static.conf")));
}

#[test]
fn the_page_on_replicas_shows_its_nginx_file_as_it_is() {
    let page = include_str!("../../../../docs/replicas.md");
    assert!(page.contains(include_str!("../../../../deploy/nginx-replicas.conf")));
}
