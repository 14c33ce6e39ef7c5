# Writes the files named on the command line as a C table of strings, keyed by base name.
BEGIN {
    print "#include \"conformance/plan/files.h\"\n\nconst opc_embedded_file opc_embedded_files[] = {"
}
FNR == 1 {
    parts = split(FILENAME, path, "/")
    printf "%s{\"%s\",\n", (NR > 1 ? "},\n" : ""), path[parts]
}
{
    gsub(/[\\"?]/, "\\\\&")
    print "\"" $0 "\\n\""
}
END {
    print "},\n{0}};"
}
