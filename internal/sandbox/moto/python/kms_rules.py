"""AWS-managed keys, and the keys of other accounts and regions, which moto does not tell apart from the caller's."""

import functools
import json
import re

import moto.kms.models
from moto.core.exceptions import JsonRESTError
from moto.kms.exceptions import NotFoundException
from moto.kms.models import Key, KmsBackend, kms_backends
from moto.kms.responses import KmsResponse
from moto.kms.utils import RESERVED_ALIASES

from iam_documents import many

KEY_ARN = re.compile(r"arn:[^:]+:kms:(?P<region>[^:]+):(?P<account>\d{12}):.+")

RESERVED_ALIASES.append("alias/aws/sqs")

# moto makes an RSA pair even for a symmetric key, which is slow. Nothing here needs the pairs to differ.
moto.kms.models.generate_private_key = functools.cache(moto.kms.models.generate_private_key)


class Backend(KmsBackend):
    def _generate_default_keys(self, alias_name: str) -> str | None:
        key_id = super()._generate_default_keys(alias_name)
        if key_id:
            key, service = self.keys[key_id], alias_name.removeprefix("alias/aws/")
            key.key_manager = "AWS"
            key.policy = self.managed_key_policy("ec2" if service == "ebs" else service)
        return key_id

    # moto takes only a key's id for these, where AWS also takes its ARN.
    def enable_key(self, key_id: str) -> None:
        super().enable_key(self.get_key_id(key_id))

    def disable_key(self, key_id: str) -> None:
        super().disable_key(self.get_key_id(key_id))

    def schedule_key_deletion(self, key_id: str, pending_window_in_days: int) -> float:
        return super().schedule_key_deletion(self.get_key_id(key_id), pending_window_in_days)

    def managed_key_policy(self, service: str) -> str:
        through_service = {
            "kms:CallerAccount": self.account_id,
            "kms:ViaService": f"{service}.{self.region_name}.amazonaws.com",
        }
        use = {
            "Effect": "Allow",
            "Principal": {"AWS": "*"},
            "Action": [f"kms:{a}" for a in ("Encrypt", "Decrypt", "ReEncrypt*", "GenerateDataKey*", "CreateGrant")],
            "Resource": "*",
            "Condition": {"StringEquals": through_service},
        }
        read = {
            "Effect": "Allow",
            "Principal": {"AWS": f"arn:{self.partition}:iam::{self.account_id}:root"},
            "Action": ["kms:Describe*", "kms:Get*", "kms:List*"],
            "Resource": "*",
        }
        return json.dumps({"Version": "2012-10-17", "Statement": [use, read]})


class Response(KmsResponse):
    def describe_key(self) -> str:
        owner = self.key_owner()
        if owner == self.current_account:
            return super().describe_key()
        backend = kms_backends[owner][self.region]
        key = backend.keys.get(backend.get_key_id(self._get_param("KeyId")))
        if not key or not is_shared_with(key, self.current_account):
            raise self.denied("kms:DescribeKey")
        return json.dumps(key.to_dict())

    def get_key_policy(self) -> str:
        if self.key_owner() != self.current_account:  # no policy can allow this across accounts
            raise self.denied("kms:GetKeyPolicy")
        self._validate_cmk_id(key_id := self._get_param("KeyId"))
        if self._get_param("PolicyName", "default") != "default":
            raise NotFoundException("No such policy exists")
        return json.dumps({"Policy": self.kms_backend.get_key_policy(key_id), "PolicyName": "default"})

    def key_owner(self) -> str:
        arn = KEY_ARN.fullmatch(self._get_param("KeyId", ""))
        if arn and arn["region"] != self.region:
            raise NotFoundException(f"Invalid arn {arn['region']}")
        return arn["account"] if arn else self.current_account

    def denied(self, action: str) -> JsonRESTError:
        return JsonRESTError(
            "AccessDeniedException",
            f"Account {self.current_account} is not authorized to perform: {action} on this resource because the "
            "resource does not exist in this Region, no resource-based policies allow access, or a resource-based "
            "policy explicitly denies access",
        )


def is_shared_with(key: Key, account: str) -> bool:
    """Says whether the key's policy allows the account anything. It does not weigh actions or conditions."""
    statements = many(json.loads(key.policy).get("Statement", []))
    return any(s.get("Effect") == "Allow" and account in json.dumps(s.get("Principal")) for s in statements)


kms_backends.backend = Backend
