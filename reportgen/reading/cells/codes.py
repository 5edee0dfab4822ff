"""Tells digits that name something from digits that measure it."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping

import numpy as np

from reportgen.reading.names import last_word_of

# The last word of a name that says "this is a code".
CODE_WORDS = {"code", "zip", "zipcode", "postcode", "fips"}
CHINESE_CODE_NAME = re.compile("(代码|编码|邮编|代号)$")
# Of these, a number can be a code or a quantity: a city, or miles per gallon in the city.
KIND_WORDS = {
    *("province", "region", "state", "county", "district", "city", "country", "zone", "site"),
    *("type", "category", "industry", "sector", "occupation", "department", "brand", "race"),
    *("ethnicity", "religion", "species", "variety"),
    *("diet", "treatment", "block", "arm", "method"),
}
CHINESE_KIND_NAME = re.compile(
    "(省份?|地区|区域|城市|区县|国家|类型|类别|种类|品类|行业|职业|民族|部门|品牌|品种|组别|区组|方案)$"
)
# GB/T 2260.
PROVINCES = {
    *range(11, 16),
    *range(21, 24),
    *range(31, 38),
    *range(41, 47),
    *range(50, 55),
    *range(61, 66),
}
# Zero-padded, or too long for a float to hold exactly.
CODE = re.compile(r"0\d+|\d{16,}")
LARGEST_EXACT_FLOAT = 2**53
DOTTED = re.compile(r"(\d+)\.(\d+)")


def are_category_codes(numbers: np.ndarray, name: str) -> bool:
    """Whole numbers that recur, and stand for regions or kinds."""
    bare = re.sub(r"\s*[(（].*[)）]$", "", name)
    last = last_word_of(bare)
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
    same_length = len(str(int(codes[0]))) == len(str(int(codes[-1])))
    scattered = same_length and np.ptp(codes) > 2 * len(codes)
    # A count falls away from 0; the members of a kind do not.
    is_a_count = codes[0] == 0 and (np.diff(counts) <= 0).all() and len(codes) > 4
    return bool(says_kind and (numbered_through or scattered) and not is_a_count)


def _are_provinces(codes: np.ndarray, least: int) -> bool:
    """Ages from 11 to 65 would not all avoid 16 to 20, 24 to 30 and the other gaps."""
    return len(codes) >= least and set(codes.tolist()) <= PROVINCES and codes[-1] - codes[0] > 10


def are_padded_or_long_codes(texts: Collection[str], counts: Mapping[str, int]) -> bool:
    """Digits such as 007, or more than a float holds. `counts` covers the whole column."""
    if not all(map(str.isdigit, texts)):
        return False
    n_codes = sum(counts[text] for text in texts if CODE.fullmatch(text))
    has_one_width = len(set(map(len, texts))) == 1
    if n_codes and (has_one_width or n_codes > 0.1 * sum(counts.values())):
        return True
    return any(len(text) >= 16 and int(text) > LARGEST_EXACT_FLOAT for text in texts)


def are_dotted_codes(texts: Collection[str]) -> bool:
    """Sample 1.10 follows 1.9, and is not sample 1.1."""
    minors: dict[str, set[str]] = defaultdict(set)
    for text in texts:
        found = DOTTED.fullmatch(text)
        if found is None:
            return False
        major, minor = found.groups()
        if minor.startswith("0") and minor != "0":
            return False
        minors[major].add(minor)
    return any({"1", "9", "10"} <= seen for seen in minors.values())
