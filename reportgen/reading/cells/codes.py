"""Tells digits that name something from digits that measure it."""

import re
from collections import defaultdict
from collections.abc import Collection

import numpy as np

from reportgen.reading.names import words_of

# The last word of a name that says "this is a code".
CODE_WORDS = {"code", "zip", "zipcode", "postcode", "fips"}
CHINESE_CODE_NAME = re.compile("(代码|编码|邮编|代号)$")
# Of these, a number can be a code or a quantity: a city, or miles per gallon in the city.
KIND_WORDS = {
    *("province", "region", "state", "county", "district", "city", "country", "zone", "site"),
    *("type", "category", "industry", "sector", "occupation", "department", "brand", "race"),
    *("ethnicity", "religion", "species", "variety"),
}
CHINESE_KIND_NAME = re.compile(
    "(省份?|地区|区域|城市|区县|国家|类型|类别|种类|品类|行业|职业|民族|部门|品牌|品种)$"
)
# GB/T 2260.
PROVINCES = {
    *range(11, 16),
    21,
    22,
    23,
    *range(31, 38),
    *range(41, 47),
    *range(50, 55),
    *range(61, 66),
}
DOTTED = re.compile(r"(\d+)\.(\d+)")


def are_category_codes(numbers: np.ndarray, name: str) -> bool:
    """Whole numbers that recur, and stand for regions or kinds."""
    bare = re.sub(r"\s*[(（].*[)）]$", "", name)
    last = (words_of(bare) or [""])[-1]
    says_code = last in CODE_WORDS or bool(CHINESE_CODE_NAME.search(bare))
    says_kind = last in KIND_WORDS or bool(CHINESE_KIND_NAME.search(bare))
    if not (says_code or says_kind or np.isin(numbers[:20], [*PROVINCES]).all()):
        return False
    codes, counts = np.unique(numbers[~np.isnan(numbers)], return_counts=True)
    if len(codes) < 3 or (codes % 1).any() or codes[0] < 0 or np.median(counts) < 2:
        return False
    if says_code or _are_provinces(codes, least=3 if says_kind else 20):
        return True
    numbered_through = codes[0] <= 1 and codes[-1] <= len(codes) + 1
    scattered = len(str(int(codes[0]))) == len(str(int(codes[-1]))) and np.ptp(codes) > 2 * len(
        codes
    )
    # A count falls away from 0; the members of a kind do not.
    is_a_count = codes[0] == 0 and (np.diff(counts) <= 0).all() and len(codes) > 4
    return bool(says_kind and (numbered_through or scattered) and not is_a_count)


def _are_provinces(codes: np.ndarray, least: int) -> bool:
    """Ages from 11 to 65 would not all avoid 16 to 20, 24 to 30 and the other gaps."""
    return len(codes) >= least and set(codes.tolist()) <= PROVINCES and codes[-1] - codes[0] > 10


def are_dotted_codes(texts: Collection[str]) -> bool:
    """Sample 1.10 follows 1.9, and is not sample 1.1."""
    found = [DOTTED.fullmatch(text) for text in texts]
    if not found or not all(found):
        return False
    minors: dict[str, set[str]] = defaultdict(set)
    for match in filter(None, found):
        minors[match[1]].add(match[2])
    unpadded = not any(
        minor.startswith("0") and minor != "0" for own in minors.values() for minor in own
    )
    return unpadded and any({"1", "9", "10"} <= own for own in minors.values())
