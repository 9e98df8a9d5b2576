from expert_router.cli import main

main()
