# Stands in for "bazel test", and exits with $STATUS. Each probe gets the next line of the file that
# is named after it: a run, "lost" for no event, or "stale" for the log of an earlier attempt.
# The tests of endtoend use the real Bazel.
for arg; do
  case $arg in
    --build_event_json_file=*) events=${arg#*=} ;;
    //*)
      name=${arg#*:}
      answer=$(head -n1 "$name") && sed -i 1d "$name"
      token=$(sed 's/.*"Token":"\([^"]*\)".*/\1/' "szbisect_probes/$name.json")
      case $answer in
        lost | '') continue ;;
        stale) token=sz-old answer='{"status": 1}' ;;
      esac
      printf 'noise\n%s %s\n' "$token" "$answer" >"$name.log"
      cat >>"$events" <<END
{
  "id": {"testResult": {"label": "$arg"}},
  "testResult": {"testActionOutput": [{"name": "test.log", "uri": "file://$PWD/$name.log"}]}
}
END
      ;;
  esac
done
exit "$STATUS"
