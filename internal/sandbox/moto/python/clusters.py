"""What the sandbox's EKS asks of moto for a cluster's health. The front does not pass this call on from clients."""

from typing import Any

from moto.ec2.models import ec2_backends
from moto.kms.models import kms_backends

from kms_rules import KEY_ARN


def state(account: str, region: str, needs: dict[str, Any]) -> dict[str, Any]:
    ec2 = ec2_backends[account][region]
    subnets = (subnet for zone in ec2.subnets.values() for subnet in zone.values())
    return {
        "FreeAddresses": {s.id: s.available_ip_address_count for s in subnets if s.id in needs["Subnets"]},
        "MissingGroups": [group for group in needs["Groups"] if not ec2.get_security_group_from_id(group)],
        "KeyState": key_state(region, needs["Key"]),
    }


def key_state(region: str, arn: str) -> str:
    named = KEY_ARN.fullmatch(arn)
    if not named:
        return ""
    kms = kms_backends[named["account"]][region]
    key_id = kms.get_key_id_from_alias(arn.rpartition(":")[2]) or arn.rpartition("/")[2]
    return kms.keys[key_id].key_state if key_id in kms.keys else ""


OPERATIONS = {"State": state}
