from selftalk_ros.cli.entry import main

main()
