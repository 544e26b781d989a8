rules: [{match: "*", ignore: true}]
