//! The private-address guard, as a pure function.

use toolyard_oauth::{TrustedHost, is_private, is_secure};

#[test]
fn addresses_off_the_public_internet_are_private() {
    let private = "0.0.0.0 10.1.2.3 100.64.0.1 127.8.8.8 169.254.1.1 172.31.255.255 192.168.0.1 \
        198.19.0.1 224.0.0.1 255.255.255.255 :: ::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::10.0.0.1 \
        64:ff9b:1::1 2002:7f00:1:: 2001::1 2001:db8::1 fc00::1 fd12::1 fe80::1 ff02::1";
    for address in private.split_whitespace() {
        assert!(is_private(address.parse().unwrap()), "{address}");
    }
}

#[test]
fn their_neighbours_are_public() {
    let public = "9.255.255.255 11.0.0.0 100.128.0.0 172.15.255.255 172.32.0.0 223.255.255.255 \
        ::ffff:11.0.0.1 64:ff9b::11.0.0.1 2001:200::1 2600::1";
    for address in public.split_whitespace() {
        assert!(!is_private(address.parse().unwrap()), "{address}");
    }
}

#[test]
fn plain_http_is_secure_only_on_loopback() {
    for url in ["https://a.test/", "http://localhost:1/", "http://127.0.0.1/", "http://[::1]/"] {
        assert!(is_secure(&url.parse().unwrap()), "{url}");
    }
    for url in ["http://a.test/", "http://localhost.a.test/", "javascript:1", "ftp://localhost/"] {
        assert!(!is_secure(&url.parse().unwrap()), "{url}");
    }
}

#[test]
fn a_trusted_host_is_that_very_name_and_port_over_https() {
    for typed in ["login.test", " Login.Test:443 ", "https://login.test/"] {
        let host: TrustedHost = typed.parse().unwrap();
        assert!(host.covers(&"https://login.test/a?b".parse().unwrap()), "{typed}");
        let others = "http://login.test/ https://login.test:8443/ https://a.login.test/ \
            https://login.test.a.test/ https://login.test@a.test/";
        assert!(!others.split(' ').any(|url| host.covers(&url.parse().unwrap())), "{typed}");
    }
    for typed in ["*.login.test", "http://login.test", "login.test/tenant", "a b"] {
        assert!(typed.parse::<TrustedHost>().is_err(), "{typed}");
    }
}
