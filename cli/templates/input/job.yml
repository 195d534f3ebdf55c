in: {type: NAME, count: 3}
out: {type: stdout}
