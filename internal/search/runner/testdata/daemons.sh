# Starts three pairs of daemons, each in a session of its own, and prints their process IDs.
for i in 1 2 3; do
  (env -i setsid sh -c 'setsid sleep 100 & echo $$ $!; exec sleep 100 >&-' &) | head -n 1
done
