# Reads a coverage profile, and fails if the tables cover too little of plan, a kind, a part of the kit or the drain.
# Files named facts*.go are left out: they do the I/O, and the sandbox tests them.
BEGIN { floor = 70 }

$1 ~ /internal\/(plan\/[^\/]*|resource\/drain\/.*|kind\/.*):/ && $1 !~ /\/facts[^\/]*$|\/kind\/(kindtest|all)\// {
    folder = $1
    sub(/.*\/internal\//, "", folder)
    sub(/\/[^\/]*$/, "", folder)
    if (!(folder in statements)) folders[++count] = folder
    statements[folder] += $2
    if ($3 > 0) covered[folder] += $2
}

END {
    for (i = 1; i <= count; i++) {
        percent = 100 * covered[folders[i]] / statements[folders[i]]
        printf "%-28s %3d%% of its decisions%s\n", folders[i], percent, percent < floor ? ", which is under " floor "%" : ""
        failed += percent < floor
    }
    exit failed > 0 || count == 0
}
