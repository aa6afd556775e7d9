"""The address classifier and the allow list, as pure functions: nothing here is dialled."""

from ipaddress import IPv6Address, ip_address

import pytest
from hypothesis import given
from hypothesis import strategies as st

from capabilities.egress.policy import EgressPolicy, HostRule, classify, parse_rules
from capabilities.egress.rate_limit import RateLimiter
from capabilities.errors import Problem

CATEGORIES = {
    "public": "1.1.1.1 9.255.255.255 11.0.0.0 172.15.255.255 172.32.0.0 100.63.255.255 100.128.0.0 2606:4700::1",
    "loopback": "127.0.0.1 127.255.255.255 ::1",
    "link-local": "169.254.169.254 fe80::1",
    "private": "10.0.0.0 172.16.0.0 172.31.255.255 192.168.0.1 100.64.0.0 198.18.0.1 0.1.2.3 fd00:ec2::254 fec0::1",
    "reserved": "0.0.0.0 :: 224.0.0.1 255.255.255.255 ff02::1 192.0.0.170 2001::1 ::10.0.0.1",
}


@pytest.mark.parametrize(("category", "address"), [(c, a) for c, listed in CATEGORIES.items() for a in listed.split()])
def test_classify(category, address):
    assert classify(ip_address(address)) == category


@given(st.ip_addresses(v=4))
def test_an_ipv4_address_cannot_hide_inside_ipv6(address):
    for wrapped in (f"::ffff:{address}", f"64:ff9b::{address}", (0x2002 << 112) | (int(address) << 80)):
        assert classify(IPv6Address(wrapped)) == classify(address)


@pytest.mark.parametrize(
    ("allowed", "public", "host", "address", "permitted"),
    [
        ("", True, "example.test", "1.1.1.1", True),
        ("", True, "example.test", "10.0.0.5", False),
        ("", False, "1.1.1.1", "1.1.1.1", False),
        ("example.test", False, "example.test", "1.1.1.1", True),
        ("Wiki.Internal.", True, "wiki.internal", "10.0.0.5", True),
        ("wiki.internal", True, "evil.wiki.internal", "10.0.0.5", False),
        ("wiki.internal", True, "wiki.internal", "169.254.169.254", False),
        ("wiki.internal:8080", True, "wiki.internal", "10.0.0.5", False),
        ("10.0.0.0/24, other.test", True, "wiki.internal", "::ffff:10.0.0.255", True),
        ("10.0.0.0/24", True, "wiki.internal", "10.0.1.0", False),
        ("[::1]:443", True, "::1", "::1", True),
        ("127.0.0.1", True, "::1", "::1", False),
    ],
)
def test_addresses(allowed, public, host, address, permitted):
    try:
        EgressPolicy(parse_rules(allowed), public).check_address(host, ip_address(address), 443)
    except Problem as refusal:
        assert not permitted and "UNBROWSE_ALLOW_HOSTS" in refusal.message
    else:
        assert permitted


def test_with_public_hosts_off_an_unlisted_name_is_not_even_resolved():
    with pytest.raises(Problem, match="UNBROWSE_ALLOW_PUBLIC"):
        EgressPolicy(parse_rules("127.0.0.1"), allow_public=False).check_name("localhost", 80)


@pytest.mark.parametrize("entry", ["", "*", "a b", "10.0.0.0/33", "host:0", "host:99999", "10.0.0", "2130706433"])
def test_a_malformed_rule_is_refused(entry):
    with pytest.raises(Problem, match="is not a host"):
        HostRule.parse(entry)


@pytest.mark.parametrize(
    "entry", ["wiki.internal", "wiki.internal:81", "10.0.0.0/8", "10.0.0.5:81", "::1", "[::1]:81", "fd00::/8"]
)
def test_a_rule_is_stored_as_it_reads(entry):
    assert str(HostRule.parse(entry)) == entry


def test_one_site_is_paced_after_a_burst():
    pacer = RateLimiter(per_second=2)
    assert [pacer.reserve("a.test", now=0) for _ in range(7)] == [0, 0, 0, 0, 0, 0.5, 1]
    assert pacer.reserve("b.test", now=0) == pacer.reserve("a.test", now=10) == 0
